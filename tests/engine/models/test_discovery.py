import json

import pytest
from model_files import link_ollama_manifest, look_in, write_model, write_ollama_blob, write_ollama_model

from qera_desktop.engine.models.discovery import readable_name
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.errors import ModelError, NoModel

SNAPSHOT = "models--maker--it/snapshots/abc"


@pytest.fixture(autouse=True)
def house(home, tmp_path, monkeypatch):
    return look_in(tmp_path / "house", monkeypatch)


@pytest.fixture
def models(tmp_path):
    return InstalledModels(tmp_path / "models", ())


def listed(models):
    return [(entry.name, entry.description) for entry in models.all()]


@pytest.mark.parametrize(
    ("program", "place", "variable"),
    [
        ("LM Studio", ".lmstudio/models/maker/repo/it.gguf", None),
        ("LM Studio", ".cache/lm-studio/models/maker/repo/it.gguf", None),
        ("Jan", ".local/share/Jan/data/llamacpp/models/it/model.gguf", None),
        ("Jan", "Library/Application Support/Jan/data/llamacpp/models/maker/it/model.gguf", None),
        ("Jan", ".var/app/ai.jan.Jan/data/Jan/data/llamacpp/models/it/model.gguf", None),
        ("Jan", "set/Jan/data/llamacpp/models/it/model.gguf", "APPDATA"),
        ("Jan", "jan/models/folder/it.gguf", None),
        ("GPT4All", "set/nomic.ai/GPT4All/it.gguf", "XDG_DATA_HOME"),
        ("GPT4All", "set/nomic.ai/GPT4All/it.gguf", "LOCALAPPDATA"),
        ("GPT4All", ".cache/gpt4all/it.gguf", None),
        ("Hugging Face", f".cache/huggingface/hub/{SNAPSHOT}/it.gguf", None),
        ("Hugging Face", f"set/hub/{SNAPSHOT}/Q4/it.gguf", "HF_HOME"),
        ("Hugging Face", f"set/{SNAPSHOT}/it.gguf", "HF_HUB_CACHE"),
        ("llama.cpp", "Library/Caches/llama.cpp/it.gguf", None),
        ("llama.cpp", "set/llama.cpp/it.GGUF", "XDG_CACHE_HOME"),
        ("llama.cpp", "set/it.gguf", "LLAMA_CACHE"),
    ],
)
def test_a_programs_model_is_listed_by_a_name_that_finds_it(models, house, monkeypatch, program, place, variable):
    path = write_model(house / place)
    if variable:
        monkeypatch.setenv(variable, str(house / "set"))
    assert listed(models) == [("it", f"From {program}")]
    assert models.find("it") == path


@pytest.mark.parametrize(
    ("file", "text", "place"),
    [
        (".lmstudio-home-pointer", "{}\n", "models/maker/repo"),
        (".lmstudio/settings.json", '{{"downloadsFolder": "{}"}}', "maker/repo"),
        (".local/share/Jan/settings.json", '{{"data_folder": "{}"}}', "llamacpp/models/folder"),
        (".config/nomic.ai/GPT4All.ini", "[General]\r\nmodelPath={}/\r\n", ""),
    ],
)
def test_a_folder_that_was_moved_in_a_programs_settings_is_followed(models, house, tmp_path, file, text, place):
    path = write_model(tmp_path / "big disk" / place / "it.gguf")
    (house / file).parent.mkdir(parents=True)
    (house / file).write_text(text.format((tmp_path / "big disk").as_posix()))
    assert models.find("it") == path


@pytest.mark.parametrize(
    ("folder", "manifest", "name"),
    [
        (".ollama/models", "registry.ollama.ai/library/llama3.2/3b", "llama3.2:3b"),
        ("service", "registry.ollama.ai/maker/it/latest", "maker/it"),
        ("set", "hf.co/maker/it-GGUF/Q4_K_M", "hf.co/maker/it-GGUF:Q4_K_M"),
    ],
)
def test_an_ollama_model_goes_by_ollamas_name(models, house, monkeypatch, folder, manifest, name):
    monkeypatch.setenv("OLLAMA_MODELS", str(house / "set"))
    blob = write_ollama_model(house / folder, manifest)
    assert listed(models) == [(name, "From Ollama")]
    assert models.find(name) == models.find(f"{name}:latest") == blob
    assert readable_name(blob) == name


def naming(digest):
    return {"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"}]}


@pytest.mark.parametrize(
    ("manifest", "name"),
    [
        ("ollama.com/library/llama3.2/3b", "llama3.2:3b"),
        ("ollama.com/maker/it/latest", "maker/it"),
        ("box%3A5000/library/it/small", "box:5000/library/it:small"),
    ],
)
def test_a_linked_manifest_names_an_ollama_model(models, house, manifest, name):
    blob = write_model(house / ".ollama/models/blobs/sha256-ab")
    link_ollama_manifest(house / ".ollama/models", manifest, naming("ab"))
    assert listed(models) == [(name, "From Ollama")]
    assert models.find(name) == blob


@pytest.fixture
def builds(house):
    """A model that Ollama has converted: the older file, which the older tree still names, and the standard one."""
    folder = house / ".ollama/models"
    older = write_ollama_model(folder, "registry.ollama.ai/library/it/latest", "01", architecture="gptoss")
    manifests = [
        {"runner": "mlx", "digest": "sha256:ff"},
        {"runner": "ggml", "digest": write_ollama_blob(folder, naming("01"))},
        {"runner": "llamacpp", "digest": write_ollama_blob(folder, naming("02"))},
    ]
    link_ollama_manifest(folder, "ollama.com/library/it/latest", {"layers": None, "manifests": manifests})
    return older, write_model(folder / "blobs/sha256-02", "gpt-oss")


def test_of_a_list_of_manifests_only_the_build_for_llama_cpp_is_offered(models, builds):
    assert [(entry.name, entry.path, entry.problem) for entry in models.all()] == [("it", builds[1], None)]


def test_a_model_that_only_ollama_loads_says_so_in_the_list(models, builds):
    builds[1].unlink()
    [entry] = models.all()
    assert entry.problem.startswith("it is in a form that only Ollama can load. Get the model's standard GGUF")


@pytest.mark.parametrize(
    "manifest",
    [{"manifests": [{"digest": "sha256:ab/../sha256-ab"}, {}]}, {"manifests": 7}, naming("ab/../sha256-ab"), {}],
)
def test_a_manifest_that_makes_no_sense_names_nothing(models, house, manifest):
    write_model(house / ".ollama/models/blobs/sha256-ab")
    link_ollama_manifest(house / ".ollama/models", "ollama.com/library/it/latest", manifest)
    (house / ".ollama/models/manifests-v2/ollama.com/library/it/gone").symlink_to("nowhere")
    assert listed(models) == []


def test_a_found_model_is_used_only_once_it_is_chosen(models, house):
    blob = write_ollama_model(house / ".ollama/models")
    with pytest.raises(NoModel):
        models.find(None)
    assert not models.folder.exists()
    models.choose("llama3.2:3b")
    assert models.find(None) == blob
    assert listed(models) == [("llama3.2:3b", "From Ollama")]


def test_a_file_that_a_cache_links_twice_is_listed_once_by_its_links_name(models, house):
    repository = house / ".cache/huggingface/hub/models--maker--it"
    blob = write_model(repository / "blobs" / "0f3a")
    for revision in ("abc", "def"):
        (repository / "snapshots" / revision).mkdir(parents=True)
        (repository / "snapshots" / revision / "it.gguf").symlink_to(blob)
    (repository / "snapshots" / "abc" / "gone.gguf").symlink_to("nowhere")
    assert listed(models) == [("it", "From Hugging Face")]


def test_two_programs_models_of_one_name_can_each_be_named(models, house):
    paths = [write_model(house / place / "it.gguf") for place in (".lmstudio/models/a/b", ".cache/gpt4all")]
    assert [models.find(name) for name, _ in listed(models)] == paths


def test_companions_and_debris_are_left_out_and_a_flawed_model_says_why(models, house):
    write_model(house / ".lmstudio/models/a/b/mmproj.gguf", "clip")
    write_model(house / ".cache/gpt4all/incomplete-it.gguf")
    write_ollama_model(house / ".ollama/models", "registry.ollama.ai/library/embed/latest", "01", architecture="bert")
    write_ollama_model(house / ".ollama/models", "registry.ollama.ai/library/base/latest", "02", chat=False)
    write_ollama_model(house / ".ollama/models", "registry.ollama.ai/library/gone/latest", "03").unlink()
    (house / ".ollama/models/manifests/registry.ollama.ai/library/base/.DS_Store").write_bytes(b"\0\xff")
    (house / ".lmstudio/settings.json").write_text(json.dumps(["not", "settings"]))
    assert listed(models) == [("base", "From Ollama")]
    with pytest.raises(ModelError, match="base is not set up for conversation"):
        models.find("base")


def test_the_model_path_variable_replaces_the_search(models, house, monkeypatch):
    write_ollama_model(house / ".ollama/models")
    monkeypatch.setenv("QERA_MODEL_PATH", "")
    assert listed(models) == []
