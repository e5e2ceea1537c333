import gguf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_files import pretend_computer, write_model

from qera_desktop.engine.models.header import read_header
from qera_desktop.engine.models.installed import InstalledModels
from qera_desktop.engine.models.validate import flaw_of
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.errors import ModelError


@pytest.fixture
def refusal(tmp_path):
    def refusal(path):
        with pytest.raises(ModelError) as raised:
            InstalledModels(tmp_path / "models").find(path)
        assert str(raised.value).startswith(path.name)
        return str(raised.value)

    return refusal


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("sound") / "sound.gguf").read_bytes()


@pytest.fixture(scope="module")
def flaw_in(tmp_path_factory):
    def flaw_in(content):
        (path := tmp_path_factory.mktemp("file") / "file.gguf").write_bytes(content)
        return flaw_of(path)

    return flaw_in


@pytest.mark.parametrize("architecture", ["qwen35", "gemma2", "llama"])
def test_the_header_agrees_with_the_gguf_packages_reader(toy, architecture):
    header, reader = read_header(toy(architecture)), gguf.GGUFReader(toy(architecture))
    assert header.size == max(tensor.data_offset + tensor.n_bytes for tensor in reader.tensors)
    assert header.shapes == {tensor.name: tuple(tensor.shape) for tensor in reader.tensors}
    assert header.facts == {
        name: field.contents()
        for name, field in reader.fields.items()
        if not name.startswith("GGUF.") and field.types[0] != gguf.GGUFValueType.ARRAY
    }
    assert flaw_of(toy(architecture)) is None


@given(st.data())
def test_a_file_cut_anywhere_is_broken(sound, flaw_in, data):
    assert "cut off" in flaw_in(sound[: data.draw(st.integers(4, len(sound) - 1))]).words


@given(st.integers(0, 330), st.binary(min_size=1, max_size=8))
def test_damage_anywhere_in_the_header_is_explained_or_harmless(sound, flaw_in, at, noise):
    flaw = flaw_in(sound[:at] + noise + sound[at + len(noise) :])
    assert flaw is None or flaw.words.endswith(".")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Not found</html>", "not a model in the GGUF format"),
        (b"GGUF\x01\0\0\0" + bytes(64), "version of the GGUF format"),
        (b"GGUF\x03\0\0\0" + b"\xff" * 64, "damaged"),
    ],
)
def test_a_file_that_is_no_sound_gguf_is_explained(refusal, tmp_path, content, cause):
    (tmp_path / "bad.gguf").write_bytes(content)
    assert cause in refusal(tmp_path / "bad.gguf")


def test_a_folder_is_explained(refusal, tmp_path):
    assert "not a file" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("traits", "cause"),
    [
        ({"architecture": "nomic-bert", "chat": False}, "embedding model"),
        ({"architecture": "qwen3", "facts": {"qwen3.pooling_type": 3}}, "embedding model"),
        ({"facts": {"llama.attention.causal": False}}, "embedding model"),
        ({"architecture": "clip", "chat": False}, "vision projector"),
        ({"facts": {"general.type": "adapter"}}, "LoRA"),
        ({"tensors": 0}, "only a model's vocabulary"),
        ({"chat": False}, "no chat template"),
    ],
)
def test_a_model_that_does_not_chat_is_explained(refusal, tmp_path, traits, cause):
    assert cause in refusal(write_model(tmp_path / "other.gguf", **traits))


EPSILON = {"gemma3.attention.layer_norm_rms_epsilon": 1e-6}


@pytest.mark.parametrize(
    ("architecture", "traits"),
    [
        ("gptoss", {}),
        ("gemma3", {"chat": False}),
        ("gemma3", {"facts": EPSILON, "shapes": {"v.blk.0.attn_k.weight": 8}}),
        ("gemma4", {"shapes": {"a.blk.0.attn_k.weight": 8}}),
        ("gemma3n", {"shapes": {"token_embd.weight": (4, 8), "per_layer_token_embd.weight": (3, 16)}}),
        ("qwen35", {"shapes": {"blk.0.ssm_dt": 8}}),
        ("qwen35moe", {"shapes": {"mtp.fc.weight": 8}}),
        ("lfm2", {"shapes": {"output_norm.weight": 8}}),
    ],
)
@pytest.mark.parametrize("missing", [0, 40], ids=["whole", "cut off"])
def test_a_file_that_only_ollama_loads_is_known_wherever_it_lies(refusal, tmp_path, architecture, traits, missing):
    path = write_model(tmp_path / "copied.gguf", architecture, **traits)
    path.write_bytes(path.read_bytes()[: -missing or None])
    assert "only Ollama can load" in refusal(path)
    assert "again" not in refusal(path)


@pytest.mark.parametrize(
    ("architecture", "traits"),
    [
        ("gpt-oss", {}),
        ("gemma3", {"facts": EPSILON}),
        ("gemma3n", {"shapes": {"token_embd.weight": (3, 8), "per_layer_token_embd.weight": (3, 16)}}),
        ("qwen35", {"shapes": {"blk.0.ssm_dt.bias": 8}}),
        ("lfm2", {"shapes": {"token_embd_norm.weight": 8}}),
    ],
)
def test_the_standard_file_of_such_a_model_is_fit(tmp_path, architecture, traits):
    assert flaw_of(write_model(tmp_path / "standard.gguf", architecture, **traits)) is None


@pytest.mark.parametrize(("name", "architecture"), [("copied.gguf", "gptoss"), ("sha256-ab", "unheard-of")])
def test_a_file_of_ollamas_that_fails_to_load_is_not_to_be_downloaded_again(tmp_path, name, architecture):
    with pytest.raises(ModelError, match="only Ollama can load") as raised:
        Llama(write_model(tmp_path / name, architecture))
    assert "again" not in str(raised.value)


def test_a_chat_model_that_states_it_pools_nothing_is_fit(tmp_path):
    assert flaw_of(write_model(tmp_path / "chat.gguf", facts={"llama.pooling_type": 0})) is None


def test_a_model_too_large_for_the_memory_is_explained(refusal, tmp_path, monkeypatch):
    pretend_computer(monkeypatch, gigabytes=0.5)
    assert "needs about 600 MB of memory" in refusal(write_model(tmp_path / "big.gguf"))


@pytest.fixture
def parts(tmp_path):
    write_model(tmp_path / "big.gguf", tensors=3, per_part=1)
    return sorted(tmp_path.glob("big-*"))


def test_any_part_of_a_whole_split_model_leads_to_its_first(parts, tmp_path):
    assert [InstalledModels(tmp_path / "models").find(part) for part in parts] == [parts[0]] * 3


@pytest.mark.parametrize(("given", "gone"), [(0, 2), (1, 0)])
def test_a_missing_part_is_named(refusal, parts, given, gone):
    parts[gone].unlink()
    assert f"{parts[gone].name} is missing" in refusal(parts[given])


def test_a_part_that_is_cut_off_is_named(refusal, parts):
    parts[2].write_bytes(parts[2].read_bytes()[:-40])
    assert f"{parts[2].name}, that is cut off" in refusal(parts[0])


def test_a_renamed_part_is_known_by_its_header(refusal, parts, tmp_path):
    assert "one of 3 parts" in refusal(parts[0].rename(tmp_path / "renamed.gguf"))
