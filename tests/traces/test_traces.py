import pytest
from sqlalchemy import delete, select

from marutsuke.engine.slips.behaviour import Behaviour
from marutsuke.review.models import Task
from marutsuke.traces.behaviour import behaviour_of
from marutsuke.traces.models import Trace

SHOWN = 1_800_000_000_000
LOW, HIGH = {"item": "score", "level": "low"}, {"item": "score", "level": "high"}


def layout(at, until, scrolled=0):
    """The viewport starts 100 pixels down a screen of 1000 by 1000."""
    boxes = [
        ({"word": 0}, 100, 100, 50, 20),
        ({"item": "score"}, 500, 100, 300, 200),
        (LOW, 510, 200, 100, 40),
        (HIGH, 620, 200, 100, 40),
    ]
    boxes = [region | {"rectangle": [x, y - scrolled, w, h]} for region, x, y, w, h in boxes]
    return {"at": at, "until": until, "screen": [0, -100, 1000, 1000], "boxes": boxes}


class Desk:
    def __init__(self, site, teacher):
        self.teacher, self.question = teacher, teacher.question(target_rmse=None)
        self.course = f"/courses/{self.question['course_id']}"
        self.batch = teacher.upload(self.question, ["one", "two"])
        self.marker = site.marker(teacher, self.question)
        self.task = self.marker.claim(self.batch)[0]["id"]

    def record_dwell(self, dwell=True):
        self.teacher.call("PUT", f"{self.course}/recording", json={"dwell": dwell})

    def visit(self, grader=None, **changes):
        trace = {
            "task_id": self.task,
            "shown_at": SHOWN,
            "duration": 9000,
            "hidden": 1000,
            "choices": [LOW | {"at": 3000}, HIGH | {"at": 8000}],
            "dwells": [{"word": 0, "at": 500, "duration": 200}],
            "layouts": [layout(0, 5000), layout(6000, 9000, scrolled=100)],
        }
        path = f"/batches/{self.batch}/traces"
        return (grader or self.marker).post(path, traces=[trace | changes])

    def traces(self, grader=None):
        return (grader or self.marker).get(f"{self.course}/traces/mine")["items"]

    def look(self, *points, space="viewport", start=SHOWN, **body):
        fixations = [{"at": start + at, "duration": 200, "x": x, "y": y} for at, x, y in points]
        return self.marker.post(
            f"{self.course}/fixations", space=space, fixations=fixations, **body
        )


@pytest.fixture
def desk(site, teacher):
    return Desk(site, teacher)


def test_by_default_only_time_and_choices_are_kept(site, desk):
    assert desk.visit() == desk.visit() == {"dwell": False}
    (trace,) = desk.traces()
    assert (trace["seconds"], trace["changes"]) == (8, 1)
    assert (trace["dwells"], trace["symbols"], site.rows(select(Trace.layouts))) == ([], {}, [[]])
    path = f"{desk.course}/fixations"
    assert "does not record" in desk.marker.refused(409, "POST", path, space="screen", fixations=[])
    desk.marker.refused(403, "PUT", f"{desk.course}/recording", dwell=True)


def test_nobody_writes_or_reads_the_traces_of_another(desk):
    desk.visit(), desk.visit(desk.teacher, shown_at=SHOWN + 1)
    assert (len(desk.traces()), desk.traces(desk.teacher)) == (1, [])


def test_going_back_to_an_answer_adds_to_its_behaviour(site, desk):
    desk.record_dwell()
    desk.visit()
    desk.visit(shown_at=SHOWN + 20_000, duration=3000, choices=[LOW | {"at": 900}], dwells=[])
    with site.database.transaction() as session:
        found = behaviour_of(session, desk.question["id"])
        assert found == {(desk.task, desk.marker.id): Behaviour(10, 2, [["NT"]])}
        assert behaviour_of(session, desk.question["id"] + 1) == {}


@pytest.mark.both_databases
def test_fixations_are_mapped_by_the_layout_of_their_moment(desk):
    desk.record_dwell()
    desk.visit()
    word, near_word, heading, low = (120, 110), (120, 135), (600, 120), (550, 220)
    early = [(1000, *word), (1500, *near_word), (2000, *heading), (2500, *low)]
    beside, while_scrolling, too_late = (3000, 300, 600), (5500, *low), (9500, *low)
    counts = desk.look(*early, beside, while_scrolling, too_late)
    assert counts == {"mapped": 4, "elsewhere": 2, "unmatched": 1}

    desk.look(*early)
    desk.look((7000, 0.65, 0.22), space="screen", start=0, clock_offset=SHOWN)
    (trace,) = desk.traces()
    assert trace["symbols"] == {"score": ["NT", "NT", "P", "EB", "EA"]}
    assert [look["word"] for look in trace["gaze"][:2]] == [0, 0]


@pytest.mark.both_databases
def test_a_grader_deletes_their_own_and_a_teacher_everybodys(site, desk):
    desk.visit()
    desk.visit(desk.teacher, task_id=desk.teacher.claim(desk.batch)[0]["id"])
    desk.marker.refused(403, "DELETE", f"{desk.course}/traces")
    desk.marker.call("DELETE", f"{desk.course}/traces/mine")
    assert (desk.traces(), len(desk.traces(desk.teacher))) == ([], 1)

    other = Desk(site, desk.teacher)
    other.visit(), desk.visit()
    desk.teacher.call("DELETE", f"{desk.course}/traces")
    assert site.rows(select(Trace.task_id)) == [other.task]
    site.execute(delete(Task).filter_by(id=other.task))
    assert other.traces() == []
