"""Sending files through the API, as the upload pages do."""

import csv
import io
import json

from tests.sheets.exports import as_csv


def send_file(client, method, path, content, **options):
    """`content` is bytes, text or rows. Lists and dicts among the options go as JSON."""
    data = as_csv(content) if isinstance(content, list) else content
    fields = {k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in options.items()}
    return client.send(method, path, files={"file": ("Midterm.csv", data)}, data=fields)


def sent(client, method, path, content, **options):
    reply = send_file(client, method, path, content, **options)
    assert reply.is_success, reply.text
    return reply.json()


def upload_exam(teacher, content, course=None, **options):
    course = course or teacher.post("/courses", name="Course")["id"]
    return sent(teacher, "POST", f"/courses/{course}/exams", content, **options)


def exported(teacher, path, format="csv"):
    reply = teacher.send("GET", f"{path}/export", params={"format": format})
    assert reply.is_success, reply.text
    assert reply.content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))
