from speedref.dashboard.app import PAGES, STATIC
from tests.helpers.serving import client_of, site_in


def test_every_page_is_served_its_own_styles(tmp_path):
    """A sheet that is misplaced gives no error, since a page may have none."""
    sheets = {sheet.stem: sheet.read_text() for sheet in (STATIC / "styles").iterdir()}
    assert "live" in sheets
    assert (sheets.keys() - PAGES, list((STATIC / "pages").glob("*.css"))) == (set(), [])
    with site_in(tmp_path) as site:
        client = client_of(site)
        assert {name: client.get(f"/styles/{name}.css").text for name in sheets} == sheets
