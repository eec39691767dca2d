"""The certificate as a document, and the check of one from the document alone."""

import math
from datetime import datetime
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from marutsuke.engine.arrays import Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.rubric import UNJUDGED, Item, Part, Rubric
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.totals import bound_on_total
from marutsuke.errors import InputError
from marutsuke.questions.text_rules import TextRule

Index = Annotated[int, Field(ge=0)]
Count = Annotated[int, Field(ge=0, le=10**9)]


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class ItemRecord(_Record):
    key: str
    points: list[Annotated[float, Field(ge=0, le=1e6)]] = Field(min_length=2)
    deducts: bool = Field(False, description="Whether its points are taken from the total.")
    requires: list[str] = Field(default_factory=list, description="It counts only with these.")
    requires_any: bool = False


class UnitRecord(_Record):
    size: Annotated[Count, Field(ge=1)]
    weight: float = Field(gt=0)
    predicted: list[Index] = Field(description="For each item, an index into its points.")
    graded: list[Index] | None


class Step(_Record):
    unit: Index
    drawn: bool = Field(description="False if it was graded for another reason before its draw.")


class AuditRecord(_Record):
    items: list[ItemRecord] = Field(min_length=1)
    floor: float = Field(0, ge=0)
    cap: float | None = Field(None, gt=0)
    delta: float = Field(gt=0, lt=1)
    target_rmse: float
    rmse_bound: float
    tau: float | None
    units: list[UnitRecord]
    draws: list[Step] = Field(description="The units in the order in which they were taken.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        taken = [step.unit for step in self.draws]
        if len(set(taken)) < len(taken) or any(unit >= len(self.units) for unit in taken):
            raise ValueError("a draw is repeated, or names no unit")
        if any(item.points != sorted(set(item.points)) for item in self.items):
            raise ValueError("an item's points do not rise")
        keys = [item.key for item in self.items]
        if any(set(item.requires) - set(keys[:place]) for place, item in enumerate(self.items)):
            raise ValueError("an item depends on one that does not come before it")
        if self.part.maximum <= self.floor:
            raise ValueError("the highest total is not above the lowest")
        for unit in self.units:
            for levels in (unit.predicted, unit.graded or unit.predicted):
                if any(at >= len(item.points) for at, item in zip(levels, self.items, strict=True)):
                    raise ValueError("a unit has a level that its item lacks")
        return self

    @property
    def part(self) -> Part:
        items = tuple(
            Item(
                item.key, tuple(item.points), item.deducts, tuple(item.requires), item.requires_any
            )
            for item in self.items
        )
        return Rubric(items, self.floor, self.cap).total

    def differences(self) -> list[float]:
        """For each graded draw, in order: the model's points minus the grader's."""
        predicted, graded = map(self.part.points, self._levels())
        differences = (predicted - graded)[[step.unit for step in self.draws if step.drawn]]
        return [round(float(each), 9) for each in differences if not math.isnan(each)]

    def _levels(self) -> tuple[Ints, Ints]:
        shape, ungraded = (len(self.units), len(self.items)), [UNJUDGED] * len(self.items)
        predicted = np.array([unit.predicted for unit in self.units], int).reshape(shape)
        graded = np.array([unit.graded or ungraded for unit in self.units], int).reshape(shape)
        return predicted, graded

    def audit(self, answers: int) -> Audit:
        predicted, graded = self._levels()
        sizes = np.array([unit.size for unit in self.units], int)
        return Audit(
            answers=answers,
            delta=self.delta,
            worst=self.part.worst_loss(predicted) * sizes,
            weight=np.array([unit.weight for unit in self.units]),
            loss=self.part.loss(predicted, graded) * sizes,
            taken=np.array([step.unit for step in self.draws], int),
            drawn=np.array([step.drawn for step in self.draws], bool),
        )


class GraderRecord(_Record):
    name: str
    grades: int
    audit_grades: int


class ModelRecord(_Record):
    id: int
    scorer: ScorerChoice
    grades: int


class Certificate(_Record):
    format: Literal[1, 2] = Field(1, description="2 if the total is not a plain sum of items.")
    question: str
    batch: str
    batch_id: int
    issued_at: datetime
    rubric_version: int
    last_grade_id: int
    model: ModelRecord | None
    answers: Count = Field(description="All but absent and withdrawn ones.")
    scored_by_model: Count
    graders: list[GraderRecord]
    max_points: float
    confidence_level: float
    rmse_bound: float
    bound_points: float
    one_point_errors: int
    promises: str
    does_not_promise: list[str]
    text_rules: list[TextRule] = Field(
        default_factory=list,
        description="They apply after the audited total, and never widen an error.",
    )
    audits: list[AuditRecord]


def rounded_up(bound: float, digits: int = 2) -> str:
    """A bound for people to read. Rounding it down would promise more than was proven."""
    return f"{math.ceil(round(bound * 10**digits, 6)) / 10**digits:.{digits}f}"


def one_point_errors(bound_points: float, answers: int) -> int:
    """How many answers could be off by one point, if all the error were of that kind."""
    return math.floor(bound_points**2 * answers + 1e-9)


def verify(certificate: Certificate) -> float:
    """The bound that the certificate's draws prove. Raises if it states anything else."""
    audits, answers = certificate.audits, certificate.answers
    bounds = [(record.part, record.audit(answers).rmse_bound()) for record in audits]
    for record, (_, proven) in zip(audits, bounds, strict=True):
        _expect("audits.rmse_bound", record.rmse_bound, proven)
    bound = bound_on_total(bounds)
    points = bound * certificate.max_points
    _expect("rmse_bound", certificate.rmse_bound, bound)
    _expect("bound_points", certificate.bound_points, points)
    _expect("one_point_errors", certificate.one_point_errors, one_point_errors(points, answers))
    if audits:
        level = 1 - sum(record.delta for record in audits)
        _expect("confidence_level", certificate.confidence_level, level)
        _expect("max_points", certificate.max_points, sum(part.maximum for part, _ in bounds))
    unchecked = sum(unit.size for record in audits for unit in record.units if not unit.graded)
    if certificate.scored_by_model > min(unchecked, answers):
        raise InputError("The certificate's counts of answers do not fit the units in its audit.")
    return bound


def _expect(field: str, stated: float, proven: float) -> None:
    if not math.isclose(stated, proven, rel_tol=1e-6, abs_tol=1e-9):
        raise InputError(
            "The certificate states {stated} for {field}, but its draws give {proven}.",
            stated=f"{stated:.6g}",
            field=field,
            proven=f"{proven:.6g}",
        )
