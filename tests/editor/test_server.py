"""`mindfield lsp`, driven by a real client. MINDFIELD names the command, if not that of the development build."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

PROJECT = Path(__file__).parents[2]
COMMAND = os.environ.get("MINDFIELD", str(PROJECT / "target/debug/mindfield"))
pytestmark = pytest.mark.asyncio

MODEL = """; 𝛑 café
(define-model m (sgp :esc t :lf 0.3)
  (chunk-type task step) (chunk-type fact word next)
  (add-dm (first-fact word "𝛑" next second-fact) (second-fact word "b"))
  (goal-focus (isa task step start))
  (p ask "𝛑" =goal> step start ==> =goal> step recall +retrieval> word "b")
  (p answer =goal> step recall =retrieval> word =w ==> =goal> step done +manual> cmd press-key key =w)
  (p lost =goal> step recall ?retrieval> buffer failure ==> =goal> step done))
"""
TASK = '(load "modèle.lisp")\n(defun again () (mod-focus step start) (pdisable lost) (print \'recall))\n'


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[COMMAND, "lsp"]))
async def client(lsp_client: LanguageClient, tmp_path):
    capabilities = client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities, root_uri=tmp_path.as_uri()))
    yield
    await lsp_client.shutdown_session()


class Document:
    def __init__(self, client, path, text):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), text, 1
        self.id = types.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "", 1, text)))

    def change(self, text):
        self.text, self.version = text, self.version + 1
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def after(self, words):
        lines = self.text[: self.text.index(words) + len(words)].split("\n")
        position = types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)
        return {"text_document": self.id, "position": position}

    async def hover(self, words):
        found = await self.client.text_document_hover_async(types.HoverParams(**self.after(words)))
        return found and found.contents.value

    async def findings(self):
        # The answer to a hover comes after the findings in the latest text.
        await self.hover("")
        return list(self.client.diagnostics.get(self.uri, []))

    async def offered(self, words):
        items = await self.client.text_document_completion_async(types.CompletionParams(**self.after(words)))
        return [item.label for item in items]

    async def rename(self, words, name):
        edit = await self.client.text_document_rename_async(types.RenameParams(**self.after(words), new_name=name))
        return edit.changes


def edited(text, edits):
    lines = [line.encode("utf-16-le") for line in text.split("\n")]
    for edit in sorted(edits, key=lambda it: it.range.start, reverse=True):
        start, end = edit.range.start, edit.range.end
        line = lines[start.line]
        lines[start.line] = line[: 2 * start.character] + edit.new_text.encode("utf-16-le") + line[2 * end.character :]
    return "\n".join(line.decode("utf-16-le") for line in lines)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"𝛑" =goal>', '"𝛑" =gaol>'),
        ("+retrieval> word", "+retrieval> wrod"),
        ("cmd press-key", "cmd presskey"),
        (":lf", ":lff"),
        ('word "b")\n  (p', 'word "b"\n  (p'),
        ("==> =goal> step recall", "==> =goal> step recal"),
    ],
)
async def test_a_mistake_in_unsaved_text_is_found_and_its_fix_undoes_it(client, tmp_path, right, wrong):
    model = Document(client, tmp_path / "modèle.lisp", MODEL)
    assert await model.findings() == []
    model.change(MODEL.replace(right, wrong))
    found = await model.findings()
    whole = types.Range(types.Position(0, 0), types.Position(99, 0))
    request = types.CodeActionParams(model.id, whole, types.CodeActionContext(found))
    fixes = await client.text_document_code_action_async(request)
    assert found
    assert MODEL in [edited(model.text, fix.edit.changes[model.uri]) for fix in fixes]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("=", {"=goal>", "=retrieval>"}, {"+goal>"}),
        ("=retrieval> isa fact ", {"word", "next"}, {"step"}),
        ("=retrieval> word =w ne", {"next"}, {"step"}),
        ("=goal> step ", {"start", "recall", "done"}, {"second-fact"}),
        ("?manual> ", {"state", "preparation"}, {"step"}),
        ("?manual> state ", {"free", "busy"}, {"start"}),
        ("=goal> step =s ==> +manual> cmd ", {"press-key", "punch", "=s"}, {"speak"}),
        ("==> +manual> isa press-key ", {"key"}, {"word"}),
        ("==> +retrieval> :", {":recently-retrieved"}, {":attended"}),
        ("==>) (sgp :r", {":rt"}, {"step"}),
    ],
)
async def test_completion_fits_the_place_in_an_unfinished_production(client, tmp_path, typed, wanted, unwanted):
    model = Document(client, tmp_path / "m.lisp", f"{MODEL.rstrip()[:-1]}\n  (p new {typed}")
    offered = set(await model.offered(f"(p new {typed}"))
    assert (wanted - offered, unwanted & offered) == (set(), set())


async def test_hover_explains_parameters_buffers_and_the_order_of_productions(client, tmp_path):
    model = Document(client, tmp_path / "m.lisp", MODEL)
    assert "default is `1.0`, and here `0.3`" in await model.hover(":l")
    assert "`:motor-initiation-time` = 0.05" in await model.hover("+man")
    assert "before it: none\n\nCan fire after it: `answer`, `lost`" in await model.hover("(p as")


async def test_names_are_followed_and_renamed_across_a_task_and_its_model(client, tmp_path):
    task = tmp_path / "task.lisp"
    task.write_text(TASK, encoding="utf-8")
    (tmp_path / "unrelated.lisp").write_text(MODEL, encoding="utf-8")
    model = Document(client, tmp_path / "modèle.lisp", MODEL)
    [defined] = await client.text_document_definition_async(types.DefinitionParams(**model.after("next second")))
    assert defined.range.start == model.after("second-fact) (")["position"]
    request = types.ReferenceParams(types.ReferenceContext(True), **model.after("(p lo"))
    assert [it.uri for it in await client.text_document_references_async(request)] == [model.uri, task.as_uri()]
    for words, old in [("task st", "step"), ("step rec", "recall"), ("(p lo", "lost")]:
        changes = await model.rename(words, "né")
        assert set(changes) == {model.uri, task.as_uri()}
        assert edited(MODEL, changes[model.uri]) == MODEL.replace(old, "né")
        assert edited(TASK, changes[task.as_uri()]) == TASK.replace(old, "né")
    outline, *states = await client.text_document_document_symbol_async(types.DocumentSymbolParams(model.id))
    assert [it.name for it in states] == ["start", "recall", "done"]
    assert [it.name for it in outline.children] == "task fact first-fact second-fact ask answer lost".split()


@pytest.mark.parametrize(
    ("words", "name", "cause"),
    [("(p lo", "ask", "already"), ("press-key ke", "k", "built-in"), ("step rec", "a b", "cannot be the name")],
)
async def test_a_rename_that_would_change_the_run_is_refused(client, tmp_path, words, name, cause):
    with pytest.raises(JsonRpcException, match=cause):
        await Document(client, tmp_path / "m.lisp", MODEL).rename(words, name)


async def test_a_scenario_has_findings_keys_and_the_names_of_its_unsaved_rules(client, tmp_path):
    folder = PROJECT / "tests/comparisons"
    rules = Document(client, tmp_path / "walk.lisp", (folder / "walk.lisp").read_text())
    text = (folder / "walk.toml").read_text() + 'without.walker = "idle"\n'
    text = text.replace("agents.walker.rules = { remove = true }\n", "")
    scenario = Document(client, tmp_path / "walk.toml", text)
    assert [it for it in await scenario.findings() if it.severity == 1] == []
    changes = await rules.rename("(p idl", "wait")
    assert edited(text, changes[scenario.uri]) == text.replace("idle", "wait")
    rules.change(rules.text.replace("(p idle", "(p wait"))
    assert "`idle`" in (await scenario.findings())[0].message
    scenario.change(text.replace("at = [2, 5]", "at = [2, 5]\nsta"))
    assert {"stance", "grenades"} <= set(await scenario.offered("\nsta"))
    scenario.change(text.replace("at = [2, 5]", 'at = [2, 5]\nstance = "'))
    assert await scenario.offered('stance = "') == ["standing", "crouching", "prone"]
    assert await Document(client, tmp_path / "Cargo.toml", '[package]\nname = "x"\n').findings() == []


async def test_opening_a_script_neither_writes_nor_reads_input_nor_hangs(client, tmp_path):
    script = '(with-open-file (o "x.txt" :direction :output) (print 1 o)) (print 1) (read-line) (sleep 999) (loop)'
    model = Document(client, tmp_path / "m.lisp", f"{MODEL}(run 1e9) {script} (p late =gaol> ==>)")
    while not (found := await model.findings()):
        pass
    assert [it.code for it in found] == ["buffer::unknown"]
    assert list(tmp_path.iterdir()) == []


async def test_neovim_shows_a_finding_with_the_lines_of_the_manual(tmp_path):
    [setup] = re.findall(r"```lua\n(.*?)```", (PROJECT / "docs/modelling/editors.md").read_text(), re.DOTALL)
    (tmp_path / "init.lua").write_text(setup.replace('{ "mindfield"', f'{{ "{COMMAND}"'))
    (tmp_path / "m.lisp").write_text(MODEL.replace('"𝛑" =goal>', '"𝛑" =gaol>'), encoding="utf-8")
    report = "lua vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)"
    report += "; local it = vim.diagnostic.get(0)[1]; io.write(vim.fn.getline(it.lnum + 1):sub(it.col + 1, it.end_col))"
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "m.lisp", "-c", report, "-c", "qa!"]
    home = {f"XDG_{name}_HOME": str(tmp_path) for name in ["CACHE", "STATE", "DATA", "CONFIG"]}
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | home, capture_output=True, text=True, check=True)
    assert done.stdout == "=gaol>"
