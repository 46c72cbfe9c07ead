"""A user's own table: reading it, choosing its columns, and keeping it."""

import io
import re
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from pytest import approx

pytestmark = pytest.mark.slow

CLOUD_A = "a,b\n2,2\n-2,-2\n1,-1\n-1,1"


def test_a_bad_paste_loses_nothing(page, user, six_points):
    text = "a,b\n1,2\n12..5,3\n4,5\n5,7"
    user.paste(text)
    expect(page.locator("#table-error")).to_contain_text("12..5")
    expect(page.locator("#table-text")).to_have_value(text)
    page.click("#close-table")
    assert user.listed_points() == approx(six_points)


def test_a_file_opens_with_a_choice_of_columns(page, user):
    content = "身長,体重,年齢\n160,50,31\n170,65,20\n180,72,45\n".encode("cp932")
    page.set_input_files("#table-file", {"name": "a.csv", "mimeType": "", "buffer": content})
    page.get_by_label("Column on the y axis").select_option("年齢")
    expect(page.locator("#scores thead")).to_have_text("身長年齢PC1PC2")
    assert user.listed_points().tolist() == [[160, 31], [170, 20], [180, 45]]


def test_a_cancelled_table_is_not_used(page, user):
    user.hold("table")
    user.paste(CLOUD_A)
    page.click("#close-table")
    user.release()
    user.settle()
    expect(page.locator("#preset")).not_to_contain_text("Pasted")


def test_undo_and_reload_bring_back_the_units_and_the_tables(page, user):
    page.fill("#units", "1")
    user.paste("a,b\n2,2\n-2,-2\n1,-1\n-1,1")
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    page.click("#undo")
    expect(page.locator("#points-shares")).to_contain_text("99.96%")
    page.reload()
    expect(page.locator("#points-shares")).to_contain_text("99.96%")
    expect(page.locator("#preset")).to_contain_text("Pasted table 1")


def test_rows_are_left_out_only_for_the_plotted_columns(page, user):
    user.paste(
        "name,quiz,exam,extra\nAnn,1.5,1,\nBo,2.5,2.5,\nCy,4,6.5,1.5\nDi,5,5.5,4\nEd,6,4.5,2\n"
        "Flo,8.5,9,\nGus,9.5,9.5,"
    )
    expect(page.locator("#points-rows")).to_have_text("7 rows")
    expect(page.locator("#points-legend li").first).to_have_text(re.compile(r"slope \d"))
    page.get_by_label("Column on the y axis").select_option("extra")
    expect(page.locator("#points-rows")).to_contain_text("3 of 7 rows")
    expect(page.locator("#scores tbody th")).to_have_text(["Cy", "Di", "Ed"])
    page.click("#tab-race")
    expect(page.locator("#race-rows")).to_contain_text("3 of 7 rows")


def test_a_table_too_large_for_the_tabs_store_survives_a_reload(page, user):
    X = np.random.default_rng(0).normal(size=(1000, 300))
    text = io.BytesIO()
    np.savetxt(text, X, delimiter=",", header=",".join(f"v{j}" for j in range(300)), comments="")
    assert text.tell() > 6e6
    user.open_file("large.csv", text.getvalue())
    expect(page.locator("#points-rows")).to_have_text("1,000 rows")
    page.locator("#points-plot").press("n")
    page.keyboard.press("Delete")
    page.reload()
    expect(page.locator("#points-rows")).to_have_text("999 rows")
    expect(page.locator("#preset option:checked")).to_have_text("large.csv, edited")


def test_a_browser_that_stores_nothing_says_so(page, user):
    page.evaluate("() => { indexedDB.open = () => { throw new Error('denied'); }; }")
    user.paste(CLOUD_A)
    expect(page.locator("#notice")).to_contain_text("a reload will lose them")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("no longer has some of your tables")


def test_cancelled_options_are_forgotten_and_one_row_replaces_nothing(page, user, six_points):
    user.paste("a,b\n1.5,2.5")
    expect(page.locator("#table-error")).to_contain_text("two")
    page.click("summary")
    page.select_option("[name=decimal]", ",")
    page.click("#close-table")
    assert user.listed_points() == approx(six_points)
    user.paste("a\tb\n1,200\t1.5\n3,400.5\t2.5\n900\t2")
    expect(user.dots).to_have_count(3)
    assert user.listed_points()[:, 0] == approx([1200, 3400, 900], abs=1)


def test_a_notice_is_of_the_table_on_show_and_covers_nothing(page, user):
    user.paste("who,a,b\nAnn,2,2\nBo,-2,-2\nCy,1,-1\nDi,-1,1")
    expect(page.locator("#notice")).to_contain_text("who")
    notice, below = page.locator("#notice").bounding_box(), page.locator("main").bounding_box()
    assert notice["y"] + notice["height"] <= below["y"] + 1
    page.click("#undo")
    expect(page.locator("#notice")).to_be_hidden()


def test_the_readers_questions_are_buttons_that_add_up(page, user):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for sheet in (book.active, book.create_sheet("Birds")):
        sheet.append(["beak", "wing", "year"])
    for row in [[2.5, 2.5, 2007], [-1.5, -1.5, 2007], [1.5, -0.5, 2008], [-0.5, 1.5, 2009]]:
        book["Birds"].append(row)
        book.active.append([1.5, *row[1:]])
    book.save(content)
    user.open_file("birds.xlsx", content.getvalue())
    choices = page.locator("#table-choices button")
    expect(page.locator("#file-name")).to_have_text("birds.xlsx")
    choices.filter(has_text="Birds").click()
    expect(page.locator("#table-error")).to_contain_text("year")
    choices.filter(has_text="label").click()
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    expect(page.get_by_label("Column on the x axis").locator("option")).to_have_count(2)

    user.open_file("again.xlsx", content.getvalue())  # the main button reads the file too
    page.click("summary")
    page.fill("[name=sheet]", "Birds")
    page.fill("[name=include]", "year")
    page.click("#use-table")
    expect(page.get_by_label("Column on the x axis").locator("option")).to_have_count(3)


def test_long_names_that_begin_alike_can_be_told_apart(page, user):
    names = [f"How satisfied were you with the {thing} of the course" for thing in ("pace", "text")]
    user.paste(CLOUD_A.replace("a,b", ",".join(names)))
    for place in ("#scores thead th", "#points-plot .title", "#columns label:first-child option"):
        expect(page.locator(place)).to_contain_text(["pace", "text"])
    expect(page.locator("#columns label")).to_contain_text(["x axis", "y axis"])
    user.paste("who,a,b\nParticipant 7,2.5,1\nParticipant 12,1.5,3\nParticipant 13,4.5,2")
    expect(page.locator("#scores tbody th")).to_have_text(["Pa…7", "Pa…12", "Pa…13"])


@pytest.mark.parametrize("how", ["paste", "drop"])
def test_a_table_can_be_pasted_or_dropped_anywhere(page, how):
    send = """([how, text]) => {
        const data = new DataTransfer();
        if (how === "paste") data.setData("text/plain", text);
        else data.items.add(new File([text], "dropped.csv"));
        document.body.dispatchEvent(how === "paste"
            ? new ClipboardEvent(how, { clipboardData: data, bubbles: true })
            : new DragEvent(how, { dataTransfer: data, bubbles: true }));
    }"""
    page.evaluate(send, [how, CLOUD_A])
    expect(page.locator("#points-shares")).to_contain_text("80.00%")


def test_a_table_that_was_not_used_for_a_week_is_deleted(page, user):
    user.paste(CLOUD_A)
    expect(page.locator("#points-shares")).to_contain_text("80.00%")
    later = page.context.new_page()
    later.clock.set_fixed_time(datetime.now() + timedelta(days=8))
    later.goto(page.url.partition("#")[0])
    expect(later.locator("#points-shares")).to_contain_text("99.49%")
    page.reload()
    expect(page.locator("#notice")).to_contain_text("no longer has some of your tables")


@pytest.mark.parametrize("then", ["reload", "carry on"])
def test_a_corrected_file_replaces_the_old_numbers(visit, explorer, tmp_path, then):
    table = tmp_path / "people.csv"
    table.write_text(CLOUD_A)
    with explorer(str(table)) as (_, address):
        page = visit(address).page
        expect(page.locator("#points-shares")).to_contain_text("80.00%")
        expect(page).to_have_url(re.compile("people.csv$"))
        page.wait_for_load_state("networkidle")
    table.write_text(CLOUD_A + "\n9,9")
    with explorer(str(table), "--port", address.split(":")[-1].strip("/")):
        page.reload() if then == "reload" else page.check("#scale")
        expect(page.locator("#points-rows")).to_have_text("5 rows")
        expect(page.locator("#preset option:checked")).to_have_text("people.csv")
        expect(page.locator("#preset")).to_contain_text("people.csv (earlier)")
