"""A course with one of everything in it."""

STUDENT = {"external_id": "id-7351", "name": "Student Name", "text": "words of their own"}


def furnish(site, teacher):
    """Returns each thing's id, by the name that it has in addresses."""
    site.reconfigure(webhook_networks="127.0.0.1")
    question = teacher.question()
    course = f"/courses/{question['course_id']}"
    webhook = teacher.post(f"{course}/webhooks", url="http://127.0.0.1:9/never-sent")
    batch = teacher.upload(question, [STUDENT, "another answer"])
    teacher.mark(batch, {STUDENT["text"]: {"score": 1}, "another answer": {"score": 0}})
    teacher.post(f"/batches/{batch}/release")
    result = teacher.results(batch)[STUDENT["external_id"]]
    teacher.correct(result, {"score": 2}, comment=f"Well done, {STUDENT['name']}")
    site.work()
    return {
        "course_id": question["course_id"],
        "question_id": question["id"],
        "batch_id": batch,
        "webhook_id": webhook["id"],
        "external_id": STUDENT["external_id"],
        "student_name": STUDENT["name"],
        "student_text": STUDENT["text"],
    }
