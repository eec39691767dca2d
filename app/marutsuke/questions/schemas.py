from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from marutsuke.engine.rubric import Scope
from marutsuke.engine.scoring import ConfidenceName, ScorerChoice, ScorerName
from marutsuke.engine.snapshot import LEAST_DEV_ANSWERS, Method, Policy
from marutsuke.fields import Body, Id, Line, Name, Prose, Reply
from marutsuke.questions.rubrics import MOST_LEVELS, Level
from marutsuke.questions.text_rules import Counting, RuleKind, TextRule

MOST_ITEMS = 30
MOST_RULES = 10

Points = Annotated[float, Field(ge=0, le=10_000)]
SignedPoints = Annotated[float, Field(ge=-10_000, le=10_000)]
Amount = Annotated[float, Field(ge=0.01, le=10_000)]
Target = Annotated[float, Field(ge=0, le=1, description="RMSE, as a share of the maximum points.")]
Language = Annotated[
    str,
    StringConstraints(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$", max_length=35),
    Field(description="The answers' language, such as `ja` or `en`."),
]
Epochs = Annotated[int, Field(ge=1, le=100)]
LearningRate = Annotated[float, Field(gt=0, lt=1)]
OldGrades = Literal["keep", "retire", "regrade"]


class LevelIn(Body):
    id: Line | None = Field(None, description="The existing level that this one continues.")
    points: SignedPoints
    label: Line = ""


class ItemIn(Body):
    key: Name
    title: Line = ""
    description: Prose = ""
    max_points: Points | None = None
    levels: list[SignedPoints | LevelIn] | None = Field(
        None, min_length=2, max_length=MOST_LEVELS, description="By default, each whole point."
    )
    aspect: Line = Field("", description="Items of one aspect (観点) share a subtotal.")
    requires: list[Name] = Field(
        default_factory=list,
        max_length=MOST_ITEMS,
        description="The keys of earlier items. This one counts only if they earn points.",
    )
    requires_any: bool = Field(False, description="One of the required items is enough.")
    deduction: Amount | None = Field(
        None, description="The points that it takes off. Its levels then follow from this."
    )
    per_occurrence: bool = Field(False, description="Take them off each time, not once.")
    max_deduction: Amount | None = Field(None, description="The most that it takes off in all.")


class RuleIn(Body):
    kind: RuleKind
    penalty: Amount | Literal["zero"] = Field(description="Points to take off, or all of them.")
    length: int | None = Field(None, ge=1, le=20_000)
    count: Counting = Field("characters", description="`letters` skips punctuation and spaces.")
    endings: list[Name] = Field(default_factory=list, max_length=20, description="Any will do.")


class TotalIn(Body):
    """What happens to the items' sum, in this order. A field that is left out keeps its value."""

    cap: Amount | None = Field(None, description="The most that the items can add up to.")
    rules: list[RuleIn] = Field(default_factory=list, max_length=MOST_RULES)
    floor: Points = Field(0, description="The least total, unless blank or a rule gives 0.")


Items = Annotated[list[ItemIn], Field(min_length=1, max_length=MOST_ITEMS)]
References = Annotated[list[Prose], Field(max_length=50)]


class ScorerIn(Body):
    name: ScorerName = "kernel"
    confidence: ConfidenceName | None = None
    encoder: Name | None = None
    epochs: Epochs | None = None
    learning_rate: LearningRate | None = None
    seed: int = Field(0, ge=0, lt=2**31)


class PolicyIn(Body):
    """A field that is left out keeps its value."""

    target_rmse: Target | None = Field(Policy.target, description="Null grades all by hand.")
    confidence_level: float | None = Field(Policy.confidence_level, ge=0.5, le=0.9999)
    audit: bool = Field(Policy.audit, description="Without it, results are only estimated.")
    method: Method = Policy.method
    dev_size: int = Field(Policy.dev_size, ge=LEAST_DEV_ANSWERS, le=50_000)
    scope: Scope = Policy.scope
    item_targets: dict[Name, Target] = Field(default_factory=dict)

    def applied_to(self, policy: Policy) -> Policy:
        changes = self.model_dump(include=self.model_fields_set & PolicyIn.model_fields.keys())
        if self.confidence_level is None:
            del changes["confidence_level"]
        if "target_rmse" in changes:
            changes["target"] = changes.pop("target_rmse")
        return replace(policy, **changes)


def policy_fields(policy: Policy) -> dict[str, Any]:
    return {"target_rmse": policy.target, **vars(policy)}


class PolicyOut(Reply):
    target_rmse: float | None
    confidence_level: float
    audit: bool
    method: Method
    dev_size: int
    scope: Scope
    item_targets: dict[str, float]


class QuestionFields(PolicyIn, TotalIn):
    """All that a copy of a question takes along."""

    title: Name
    prompt: Prose = ""
    language: Language = "ja"
    reference_answers: References = Field(default_factory=list)
    items: Items
    scorer: ScorerIn | ScorerName = "kernel"


class QuestionIn(QuestionFields):
    course_id: Id


class QuestionChange(PolicyIn, TotalIn):
    title: Name | None = None
    prompt: Prose | None = None
    language: Language | None = None
    reference_answers: References | None = None
    items: Items | None = None
    scorer: ScorerIn | ScorerName | None = None
    rubric_version: int | None = Field(
        None, description="The version that you saw. If it is no longer current, nothing changes."
    )
    old_grades: OldGrades | None = Field(
        None,
        description="Needed when the wording of a graded question changes. `keep` its grades; "
        "`retire` them, so that later batches start afresh; or also `regrade` every batch that "
        "is not released.",
    )


class ItemOut(Reply):
    key: str
    title: str
    description: str
    max_points: float
    levels: list[Level]
    aspect: str
    requires: list[str]
    requires_any: bool
    deduction: float | None
    per_occurrence: bool
    max_deduction: float | None


class QuestionOut(PolicyOut):
    id: int
    course_id: int
    title: str
    prompt: str
    language: str
    reference_answers: list[str]
    rubric_version: int
    items: list[ItemOut]
    cap: float | None
    rules: list[TextRule]
    floor: float
    aspects: dict[str, float] = Field(description="The most that each aspect can earn.")
    max_points: float
    scorer: ScorerChoice
