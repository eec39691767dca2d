import pytest
from sqlalchemy import text

SCANS = "SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'units'"


@pytest.mark.parametrize("site", ["postgres"], indirect=True)
def test_a_large_upload_after_small_ones_does_not_scan_the_units_for_each_answer(site, teacher):
    def upload(count):
        teacher.upload(teacher.question(), [f"answer {number}" for number in range(count)])

    upload(20)
    site.execute(text("ANALYZE"))
    upload(20)
    upload(2_000)

    site.execute(text("SELECT pg_stat_force_next_flush()"))
    assert site.rows(text(SCANS))[0] < 50 * 2_000
