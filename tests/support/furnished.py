"""A course with one of everything in it."""

from tests.support.receiver import Receiver

STUDENT = {"external_id": "id-7351", "name": "Student Name", "text": "words of their own"}
_CANVAS = (
    "name,id,section,section_id,submitted,101: Why?,2.0,n correct,n incorrect,score\n"
    "{name},{external_id},A,1,2026-01-05 10:00:00 UTC,{text} at first,0,0,1,0\n"
    "Other Name,id-2,A,1,2026-01-05 10:00:00 UTC,another answer,0,0,1,0\n"
)


def furnish(site, teacher):
    """Returns each thing's id by the name that it has in addresses, and the course's `marker`."""
    site.reconfigure(webhook_networks="127.0.0.1")
    question = teacher.question(target_rmse=None)
    marker = site.marker(teacher, question)
    course, path = f"/courses/{question['course_id']}", f"/questions/{question['id']}"
    with Receiver() as lms:
        webhook = teacher.post(f"{course}/webhooks", url=lms.url)["id"]

    file = {"file": _CANVAS.format(**STUDENT).encode()}
    released = teacher.call("POST", f"{path}/batches", files=file)["id"]
    teacher.patch(f"/batches/{released}/answers", answers=[STUDENT])
    site.work()
    teacher.mark(released, {STUDENT["text"]: {"score": 1}, "another answer": {"score": 0}})
    teacher.post(f"/batches/{released}/release")
    result = teacher.results(released)[STUDENT["external_id"]]
    teacher.correct(
        result, {"score": 0}, comment=f"Sorry, {STUDENT['name']}", reason=STUDENT["name"]
    )
    grounds = f"I am {STUDENT['name']}"
    appeal = teacher.post(f"/answers/{result['answer_id']}/appeals", grounds=grounds)["id"]
    teacher.patch(f"/appeals/{appeal}", referred_to=marker.id)

    dev = [{"text": f"dev {number}", "scores": {"score": number % 3}} for number in range(30)]
    calibration = teacher.post(f"{path}/calibrations", target_rmse=0.1, answers=dev)
    comparison = teacher.post(f"{path}/comparisons")
    teacher.post(f"/jobs/{comparison['job_id']}/cancel")
    later = [STUDENT | {"text": f"more {STUDENT['text']}"}, *(f"text {n}" for n in range(20))]
    batch = teacher.upload(question, later)
    marker.post(f"{path}/saved-comments", text="Say why.")
    check = teacher.post(f"{path}/check-answers", text="known", scores={"score": 2})
    marker.post(f"/batches/{batch}/offline-tasks", limit=2)
    task = marker.claim(batch)[0]
    visit = {"task_id": task["id"], "shown_at": 1e12, "duration": 900}
    marker.post(f"/batches/{batch}/traces", traces=[visit])
    site.work()
    return {
        "marker": marker,
        "course_id": question["course_id"],
        "question_id": question["id"],
        "exam_id": teacher.batch(released)["exam_id"],
        "batch_id": batch,
        "released_batch_id": released,
        "task_id": task["id"],
        "answer_id": result["answer_id"],
        "external_id": STUDENT["external_id"],
        "appeal_id": appeal,
        "calibration_id": calibration["id"],
        "comparison_id": comparison["id"],
        "job_id": calibration["job_id"],
        "check_answer_id": check["id"],
        "saved_comment_id": marker.get(f"{path}/saved-comments")[0]["id"],
        "webhook_id": webhook,
        "delivery_id": teacher.get(f"/webhooks/{webhook}/deliveries")["items"][0]["id"],
        "user_id": teacher.id,
        "token_id": teacher.get("/tokens")[0]["id"],
        "kind": "password-link",
    }
