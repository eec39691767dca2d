from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint, bindparam, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from marutsuke.db import FRESH_IDS, Base, Document, now
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.snapshot import Policy
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.review.marking import Marking


class Question(Base):
    __tablename__ = "questions"
    __table_args__ = FRESH_IDS

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True)
    title: Mapped[str]
    language: Mapped[str]
    prompt: Mapped[str]
    reference_answers: Mapped[list[str]] = mapped_column(JSON)
    rubric_version: Mapped[int]
    policy: Mapped[Policy] = mapped_column(Document(Policy))
    """What its next batch starts with."""
    scorer: Mapped[ScorerChoice] = mapped_column(Document(ScorerChoice))
    marking: Mapped[Marking] = mapped_column(
        Document(Marking), default=Marking(), server_default="{}"
    )
    era: Mapped[int] = mapped_column(default=1)
    """Rises when its grades are retired. Batches share grades only within an era."""
    generation: Mapped[int] = mapped_column(default=1)
    """Rises with any change that outdates its models. Work begun before that is dropped."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def base_language(self) -> str:
        """Without its region: "ja" for "ja-JP"."""
        return self.language.partition("-")[0]


class RubricVersion(Base):
    """Never changed: an edit adds the next one."""

    __tablename__ = "rubric_versions"
    __table_args__ = (UniqueConstraint("question_id", "version"),)

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"))
    version: Mapped[int]
    rubric: Mapped[StoredRubric] = mapped_column(Document(StoredRubric))
    prompt: Mapped[str]
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)


# Built once, since every grade runs them.
_RUBRIC = select(RubricVersion.rubric).filter_by(
    question_id=bindparam("question"), version=bindparam("version")
)
_LOCK = update(Question).filter_by(id=bindparam("question")).values(generation=Question.generation)


def rubric_of(session: Session, question: Question, version: int | None = None) -> StoredRubric:
    """The current one, unless a version is named. A transaction reads each only once."""
    version = version or question.rubric_version
    known: dict[tuple[int, int], StoredRubric] = session.info.setdefault("rubrics", {})
    if (question.id, version) not in known:
        which = {"question": question.id, "version": version}
        known[question.id, version] = session.scalars(_RUBRIC, which).one()
    return known[question.id, version]


def lock_question(session: Session, question_id: int) -> None:
    """Wait until no other transaction is changing the question, its batches, grades or jobs.

    Whatever was loaded before is read afresh. An update is the one lock that both databases have.
    """
    session.flush()
    session.connection().execute(_LOCK, {"question": question_id})
    session.expire_all()
