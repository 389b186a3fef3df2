import zipfile
from urllib.parse import urlsplit


def test_the_demos_link_draws_a_styled_graph_and_reaches_no_other_host(demo, page):
    workspace, printed = demo
    page.goto(printed.split()[-1])
    page.fill("[data-testid=password]", workspace.db.start().password)
    page.click("[data-testid=connect]")
    page.wait_for_selector("text=Click a query to put it in the editor")
    page.click("[data-testid=editor-Run]")
    page.wait_for_selector("svg g.node")
    colours = page.eval_on_selector_all(
        "svg g.node circle.b-outline", "circles => circles.map(c => c.getAttribute('fill'))"
    )
    assert set(colours) == {"#FFC48A", "#CFE3F5"}
    assert "Fever" in map(str.strip, page.locator("svg g.node").all_text_contents())
    assert all(float(weight) >= 0 for weight in page.locator("svg g.relationship text").all_text_contents())
    assert {urlsplit(url).hostname for url in page.requested} == {"localhost"}


def test_files_for_an_own_server(cli, tmp_path):
    cli("db", "browser-files", tmp_path)
    assert "medgraph/ancestors.cypher" in zipfile.ZipFile(tmp_path / "medgraph-favourites.zip").namelist()
    assert "node.Mentioned" in (tmp_path / "medgraph.grass").read_text()
    assert "runnable" in (tmp_path / "medgraph.html").read_text()


def test_the_favourites_can_be_dropped_on_the_browser(demo, page, cli, tmp_path):
    workspace, _ = demo
    cli("db", "browser-files", tmp_path)
    page.goto(workspace.db.start().browser)
    page.wait_for_selector("[data-testid=password]")
    files = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], 'medgraph-favourites.zip', {type: 'application/zip'}));
            return transfer;
        }""",
        list((tmp_path / "medgraph-favourites.zip").read_bytes()),
    )
    for event in ("dragenter", "drop"):
        page.dispatch_event("[data-testid=password]", event, {"dataTransfer": files})
    page.wait_for_function(
        "(localStorage.getItem('neo4j.documents') || '').includes('most telling concepts')", timeout=10_000
    )
