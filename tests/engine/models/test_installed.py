import os
import re
from pathlib import Path

import pytest
from model_files import pretend_computer, write_model
from model_hub import WEIGHTS
from msgspec.structs import replace

from qera_desktop.engine.models import installed as installed_module
from qera_desktop.engine.models.catalog import CATALOG, RemoteFile, is_try_out
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import ModelError, NoModel, QeraError

BEST = replace(CATALOG[0], name="best", files=(RemoteFile("Best-4.5B.gguf", len(WEIGHTS), ""),))
TINY = next(model for model in CATALOG if model.try_out)


def put(folder, name, content=WEIGHTS):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return folder / name


def installed(models):
    return {entry.name: entry.path for entry in models.all() if entry.installed and not entry.problem}


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("QERA_MODEL_PATH", "")
    return InstalledModels(tmp_path / "models", (BEST, TINY))


def test_every_catalog_file_is_pinned():
    assert [model.name for model in CATALOG if model.use == "answers"] == ["recommended", "large", "small", "tiny"]
    assert all(re.fullmatch("[0-9a-f]{40}", model.revision) for model in CATALOG)
    assert all(re.fullmatch("[0-9a-f]{64}", file.sha256) for model in CATALOG for file in model.files)


def test_only_tiny_is_a_try_out():
    assert [model.name for model in CATALOG if is_try_out(Path(model.file_name).stem)] == ["tiny"]


def test_an_empty_models_folder_offers_the_catalog_and_writes_nothing(models):
    assert [(entry.name, entry.installed, entry.path) for entry in models.all()] == [
        ("best", False, None),
        ("tiny", False, None),
    ]
    with pytest.raises(NoModel, match="qera models get"):
        models.find(None)
    assert not models.folder.exists()


def test_the_catalog_comes_before_own_files_and_the_try_out_comes_last(models):
    for name in ("tiny.gguf", "mine.GGUF", "Best-4.5B.gguf"):
        path = put(models.folder, name)
        assert models.find(None) == path


@pytest.mark.parametrize("wanted", ["best", "BEST", "Best-4.5B", "Best-4.5B.gguf"])
def test_a_model_is_found_by_its_name_or_its_files(models, wanted):
    path = put(models.folder, "Best-4.5B.gguf")
    assert models.find(wanted) == path


def test_a_named_model_that_is_missing_is_never_replaced_by_another(models):
    put(models.folder, "tiny.gguf")
    with pytest.raises(NoModel, match="qera models get best"):
        models.find("best")
    with pytest.raises(NoModel, match="nowhere"):
        models.find("nowhere.gguf")


def test_files_that_cannot_answer_are_not_used(models):
    put(models.folder, "Best-4.5B.gguf", WEIGHTS[:80])
    put(models.folder, "empty.gguf", b"")
    write_model(models.folder / "mmproj-F16.gguf", "clip")
    put(models.folder, "tiny.gguf", WEIGHTS[:500])
    put(models.folder, "mine.gguf.part")
    (models.folder / "folder.gguf").mkdir()
    assert installed(models) == {}
    with pytest.raises(NoModel):
        models.find(None)


def test_a_broken_file_in_the_models_folder_is_explained_and_can_be_deleted(models):
    path = put(models.folder, "mine.gguf", WEIGHTS[:500])
    assert models.entry("mine").problem.startswith("mine.gguf is cut off")
    models.delete("mine")
    assert not path.exists()


def test_a_model_in_several_parts_is_listed_once_and_deleted_whole(models):
    write_model(models.folder / "big.gguf", per_part=1)
    assert installed(models) == {"big": models.folder / "big-00001-of-00002.gguf"}
    models.delete("big")
    assert list(models.folder.iterdir()) == []


def test_a_file_that_is_no_gguf_is_refused(models, tmp_path):
    with pytest.raises(ModelError, match="GGUF"):
        models.choose(put(tmp_path, "page.gguf", b"<html>"))


def test_a_chosen_file_is_used_in_place_after_a_restart_in_another_folder(models, tmp_path, monkeypatch):
    put(models.folder, "Best-4.5B.gguf")
    mine = put(tmp_path / "elsewhere", "mine.gguf")
    monkeypatch.chdir(mine.parent)
    models.choose("mine.gguf")
    monkeypatch.chdir(tmp_path)
    again = InstalledModels(models.folder, (BEST,))
    assert again.find(None) == installed(again)["mine"] == mine


def test_a_chosen_file_that_has_gone_gives_way_to_the_best_installed(models, tmp_path):
    best, mine = put(models.folder, "Best-4.5B.gguf"), put(tmp_path, "mine.gguf")
    models.choose(mine)
    mine.unlink()
    assert models.find(None) == best


def test_files_with_one_name_can_each_be_chosen(models, tmp_path, monkeypatch):
    paths = {put(models.folder, "mine.gguf"), put(tmp_path / "a", "mine.gguf"), put(tmp_path / "b", "best.gguf")}
    monkeypatch.setenv("QERA_MODEL_PATH", f"{tmp_path / 'a'}{os.pathsep}{tmp_path / 'b'}")
    assert {models.find(name) for name in installed(models)} == paths


@pytest.mark.parametrize("checkout", [True, False])
def test_the_models_folder_beside_the_package_counts_only_in_a_checkout(models, tmp_path, monkeypatch, checkout):
    dropped = put(tmp_path / "project" / "models", "tiny.gguf")
    put(tmp_path / "project", "pyproject.toml" if checkout else "other.txt")
    monkeypatch.setattr(installed_module, "_PROJECT", tmp_path / "project")
    assert installed(models) == {}
    monkeypatch.delenv("QERA_MODEL_PATH")
    assert installed(models) == ({"tiny": dropped} if checkout else {})


def test_deleting_the_chosen_model_frees_its_file_and_the_choice(models):
    best, tiny = put(models.folder, "Best-4.5B.gguf"), put(models.folder, "tiny.gguf")
    models.choose("tiny")
    assert models.find(None) == tiny
    models.delete("tiny")
    assert list(models.folder.iterdir()) == [best]


def test_a_file_outside_the_models_folder_is_never_deleted(models, tmp_path, monkeypatch):
    chosen, found = put(tmp_path, "chosen.gguf"), put(tmp_path / "other", "found.gguf")
    monkeypatch.setenv("QERA_MODEL_PATH", str(found.parent))
    models.choose(chosen)
    models.delete("chosen")
    with pytest.raises(QeraError, match="left alone"):
        models.delete("found")
    assert installed(models) == {"found": found}
    assert chosen.exists()


@pytest.mark.parametrize("name", ["nothing", "..", ""])
@pytest.mark.parametrize("action", ["get", "delete"])
def test_an_unknown_name_is_refused(models, action, name):
    with pytest.raises(QeraError, match="There is no model called"):
        getattr(models, action)(name)


def test_an_added_file_stays_on_the_list_after_a_switch(models, tmp_path):
    first, second = put(tmp_path, "first.gguf"), put(tmp_path, "second.gguf")
    models.choose(first)
    models.choose(second)
    assert installed(models) == {"first": first, "second": second}
    models.delete("second")
    assert models.find(None) == first


def test_a_chosen_file_that_is_damaged_later_is_never_silently_replaced(models, tmp_path):
    put(models.folder, "tiny.gguf")
    models.choose(put(tmp_path, "mine.gguf"))
    put(tmp_path, "mine.gguf", WEIGHTS[:500])
    with pytest.raises(ModelError, match="cut off"):
        models.find(None)


def test_deleting_a_link_in_the_models_folder_spares_the_file_behind_it(models, tmp_path):
    theirs = put(tmp_path, "theirs.gguf")
    models.folder.mkdir()
    (models.folder / "link.gguf").symlink_to(theirs)
    models.delete("link")
    assert theirs.exists()
    assert installed(models) == {}


@pytest.mark.parametrize(
    ("computer", "name", "reason"),
    [
        ((2, 2), "tiny", "too little memory"),
        ((3, 2), "small", "too little memory"),
        ((3.7, 4), "small", "4 GB of memory and 4 cores. A larger model would leave too little memory"),
        ((16, 2), "small", "be slow"),
        ((7.6, 4), "recommended", "too little memory"),
        ((32, 8), "recommended", "be slow"),
        ((8, 10, True), "recommended", "too little memory"),
        ((32, 10, True), "large", "enough for the largest"),
        ((64, 24), "large", "enough for the largest"),
    ],
)
def test_the_advice_follows_memory_and_speed(tmp_path, monkeypatch, computer, name, reason):
    pretend_computer(monkeypatch, *computer)
    advice = InstalledModels(tmp_path).advice()
    assert advice.name == name
    assert reason in advice.reason
    with pytest.raises(NoModel, match=f"qera models get {name}"):
        InstalledModels(tmp_path).find(None)
