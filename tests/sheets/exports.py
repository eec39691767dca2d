"""Synthetic exports of each system, reconstructed from its source and docs.

Each takes `{student id: [first answer, second answer]}` and gives the rows of a file.
"""

import csv
import html
import io
import zipfile

from marutsuke.sheets.export import write_xlsx

PROMPTS = {"en": ["Why is it wet?", "How?"], "ja": ["ぬれるのはなぜか。", "どうすればよいか。"]}


def as_html(text):
    return "<p>" + html.escape(text).replace("\n", "<br>") + "</p>"


def wide_sheet(answers, language):
    header = {"en": "Student ID,Name,Q1,Q2", "ja": "学籍番号,氏名,問1,問2"}[language]
    return [header.split(","), *([who, "葵", *texts] for who, texts in answers.items())]


def long_sheet(answers, language):
    header = {"en": "id,question,answer,score", "ja": "受験番号,設問,解答,点数"}[language]
    rows = [[who, f"Q{at + 1}", texts[at], "1"] for who, texts in answers.items() for at in (0, 1)]
    return [header.split(","), *rows]


def moodle_quiz(answers, language):
    header = {
        "en": "Last name,First name,ID number,Email address,Status,Started,Completed,Duration,"
        "Grade/10.00,Question 1,Response 1,Right answer 1,Question 2,Response 2,Right answer 2",
        "ja": "姓,名,IDナンバー,メールアドレス,状態,開始日時,受験完了,所要時間,"
        "評点/10.00,問題 1,解答 1,正解 1,問題 2,解答 2,正解 2",
    }[language]
    state, time = {
        "en": ("Finished", "13 April 2026  9:00 AM"),
        "ja": ("終了", "2026年 04月 13日 09:00"),
    }[language]
    first, second = PROMPTS[language]
    rows = [
        [
            *("森", "葵", who, f"s{number}@example.org", state, time, time, "5", "-"),
            *(first, one or "-", "-", second, two or "-", "水"),
        ]
        for number, (who, (one, two)) in enumerate(answers.items())
    ]
    return [header.split(","), *rows]


def moodle_worksheet(answers, language):
    header = {
        "en": "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Online text,Last modified (grade),Feedback comments",
        "ja": "ID,フルネーム,メールアドレス,ステータス,評点,最大評点,評定は変更可能です,"
        "最終更新日時 (提出),オンラインテキスト,最終更新日時 (評定),フィードバックコメント",
    }[language]
    rows = [
        [
            who,
            "葵",
            f"s{n}@example.org",
            "Submitted",
            "",
            "100.00",
            "Yes",
            "-",
            as_html(one),
            "-",
            "",
        ]
        for n, (who, (one, _)) in enumerate(answers.items())
    ]
    return [header.split(","), *rows]


def canvas_classic(answers, language):
    first, second = PROMPTS[language]
    header = ["name", "id", "sis_id", "section", "section_id", "submitted", "attempt"]
    header += [f"71: {first}", "2.0", f"72: {second}", "2.0", "n correct", "n incorrect", "score"]
    rows = [
        ["葵", str(900 + n), who, "1A", "4", "2026-04-13 09:00:00 UTC", "1", one, "0.0", two, "0.0"]
        for n, (who, (one, two)) in enumerate(answers.items())
    ]
    return [header, *([*row, "0", "2", "0.0"] for row in rows)]


def canvas_new(answers, language):
    header = ["Name", "ID", "SectionIDs", "SectionNames", "Submitted", "ElapsedTime", "Attempt"]
    for prompt in PROMPTS[language]:
        header += ["ItemID", "ItemType", prompt, "EarnedPoints", "Status"]
    rows = []
    for who, texts in answers.items():
        items = [cell for it in texts for cell in ("71", "essay", as_html(it), "0", "Not Graded")]
        rows.append(
            ["葵", who, "4", "1A", "2026-04-13 09:00:00 UTC", "00:05", "1", *items, "0", "4"]
        )
    return [[*header, "OverallScore", "PointsPossible"], *rows]


def google_forms(answers, language):
    *header, number, score, feedback = {
        "en": "Timestamp,Username,Total score,Student ID,Score,Feedback",
        "ja": "タイムスタンプ,ユーザー名,合計点数,学籍番号を入力してください,スコア,フィードバック",
    }[language].split(",")
    time = {"en": "2026/04/13 9:00:00 AM GMT+9", "ja": "2026/04/13 9:00:00 午前 GMT+9"}[language]
    for title in (number, *PROMPTS[language]):
        header += [title, f"{title} [{score}]", f"{title} [{feedback}]"]
    rows = [
        [
            *(time, f"s{n}@example.org", "0.00 / 5", who, "-- / 0", ""),
            *(one, "-- / 2", "", two, "0.00 / 3", ""),
        ]
        for n, (who, (one, two)) in enumerate(answers.items())
    ]
    return [header, *rows]


def microsoft_forms(answers, language):
    *header, points, feedback = {
        "en": "ID,Start time,Completion time,Email,Name,Total points,Quiz feedback,Points,Feedback",
        "ja": "ID,開始時刻,完了時刻,メール,名前,合計点数,"
        "クイズのフィードバック,点数,フィードバック",
    }[language].split(",")
    for title in PROMPTS[language]:
        header += [title, f"{points} - {title}", f"{feedback} - {title}"]
    time = "2026-04-13 09:00:00"
    rows = [
        [str(n + 1), time, time, who, "葵", "0", "", one, "0", "", two, "", ""]
        for n, (who, (one, two)) in enumerate(answers.items())
    ]
    return [header, *rows]


SYSTEMS = {
    each.__name__: each
    for each in (
        *(wide_sheet, long_sheet, moodle_quiz, moodle_worksheet),
        *(canvas_classic, canvas_new, google_forms, microsoft_forms),
    )
}


def as_csv(rows, delimiter=",", encoding="utf-8"):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue().encode(encoding)


def zipped(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(f"{name}.csv", content)
    return file.getvalue()


CONTAINERS = {
    "csv": as_csv,
    "tsv": lambda rows: as_csv(rows, "\t", "utf-16"),
    "xlsx": lambda rows: write_xlsx(rows[0], rows[1:]),
    "zip": lambda rows: zipped(answers=as_csv(rows)),
}
