import pytest


@pytest.fixture
def question(teacher):
    return teacher.question(target_rmse=None)


@pytest.fixture
def marker(site, teacher, question):
    return site.marker(teacher, question)


@pytest.fixture
def arrange(teacher, question):
    return lambda **marking: teacher.patch(f"/questions/{question['id']}/marking", **marking)
