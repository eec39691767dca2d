from datetime import datetime

from pydantic import Field

from marutsuke.calibration.models import Calibrated, Candidate, CurvePoint
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.snapshot import Method
from marutsuke.exams.schemas import AnswerText
from marutsuke.fields import Body, Name, Reply
from marutsuke.jobs.models import JobState
from marutsuke.questions.schemas import Epochs, LearningRate, Target
from marutsuke.review.schemas import Scores
from marutsuke.sheets.table import MAX_ROWS


class DevAnswer(Body):
    text: AnswerText
    scores: Scores


class CalibrationIn(Body):
    target_rmse: Target
    method: Method | None = Field(
        None, description="By default `dev` if answers are sent, and otherwise the question's."
    )
    answers: list[DevAnswer] | None = Field(
        None, max_length=MAX_ROWS, description="Graded answers that were picked at random."
    )


class Underway(Reply):
    id: int
    job_id: int
    state: JobState
    progress: float
    error: str | None
    target_rmse: float


class CalibrationOut(Underway):
    """The figures are null until the state is `done`. After that, a null τ accepts nothing."""

    method: Method
    model_id: int | None
    void: bool = Field(description="The rubric, scorer or grades that it came from are gone.")
    tau: float | None = None
    coverage: float | None = None
    rmse: float | None = None
    curve: list[CurvePoint] | None = None
    items: dict[str, Calibrated] = Field(description="By item key, if each has its own τ.")


class ComparisonIn(Body):
    target_rmse: Target | None = None
    encoder: Name | None = Field(None, description="The model that is fine-tuned.")
    epochs: Epochs | None = None
    learning_rate: LearningRate | None = None


class ComparisonOut(Underway):
    candidates: list[Candidate] | None


class ModelOut(Reply):
    id: int
    batch_id: int | None
    scorer: ScorerChoice
    rubric_version: int
    grades: int
    dev_answers: int
    dev_qwk: float | None
    dev_rmse: float | None
    created_at: datetime


class ForecastPoint(Reply):
    target_rmse: float
    target_points: float
    likely: int
    low: int
    high: int


class Forecast(Reply):
    """How many grades people will have given when the batch is done."""

    answers: int
    rough: bool = Field(description="No model has learnt from this question's grades yet.")
    at_target: ForecastPoint | None
    curve: list[ForecastPoint]
