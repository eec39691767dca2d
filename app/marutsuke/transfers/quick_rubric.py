"""The rubric that a question gets when all that is known is its full marks."""

from marutsuke.errors import InputError
from marutsuke.questions.rubric_edits import build_rubric
from marutsuke.questions.schemas import ItemIn, LevelIn, QuestionChange
from marutsuke.sheets.answers import Levels
from marutsuke.sheets.scores import Mark
from marutsuke.transfers.schemas import QuestionChoice
from marutsuke.transfers.uploads import levels_of

ITEM_KEY = "score"


def quick_levels(choice: QuestionChoice) -> Levels:
    return levels_of(build_rubric(QuestionChange(items=[quick_item(choice, "")])))


def quick_item(choice: QuestionChoice, title: str) -> ItemIn:
    """One item, marked ○ △ ×."""
    full, partial = choice.max_points, choice.partial_points
    if full is None:
        raise InputError("Give the full marks of “{title}”.", title=choice.title)
    if choice.every_point:
        return ItemIn(key=ITEM_KEY, title=title, max_points=full)
    if partial is not None and partial >= full:
        raise InputError("In “{title}”, △ must be worth less than ○.", title=choice.title)
    worth = {Mark.WRONG: 0, Mark.PARTLY: full / 2 if partial is None else partial, Mark.RIGHT: full}
    levels = [
        LevelIn(points=points, label=mark.value)
        for mark, points in worth.items()
        if points or mark is Mark.WRONG
    ]
    return ItemIn(key=ITEM_KEY, title=title, levels=list(levels))
