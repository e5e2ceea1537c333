"""Tells the GGUF files that were made for Ollama's own engine. Ollama mends them as it loads; llama.cpp refuses them.

Each sign is something on which llama.cpp fails, so a file that Ollama merely made, or has since converted, has none.
"""

from qera_desktop.engine.models.header import Header

STANDARD_COPY = "Get the model's standard GGUF file, from Hugging Face for example, or choose another model."

_OWN_ARCHITECTURES = frozenset(
    ("gptoss", "glm4moelite", "glmocr", "deepseekocr", "mllama", "nemotron_h_omni", "olmo3", "qwen25vl")
)
# The parts for pictures, sound and drafting, which llama.cpp wants in files of their own or under other names.
_PACKED_IN = ("v.", "mm.", "a.", "s.", "mtp.")


def loads_only_in_ollama(header: Header) -> bool:
    architecture, shapes = header.facts.get("general.architecture"), header.shapes
    if "tokenizer.ggml.model" not in header.facts:
        return False
    if architecture in _OWN_ARCHITECTURES:
        return True
    if any(name.startswith(_PACKED_IN) or name.endswith(".ssm_dt") for name in shapes):
        return True
    match architecture:
        case "gemma3":
            return "gemma3.attention.layer_norm_rms_epsilon" not in header.facts
        case "gemma3n":
            # Both tables must have a row for each token.
            tables = ("token_embd.weight", "per_layer_token_embd.weight")
            return len({shapes[name][1:] for name in tables if name in shapes}) > 1
        case "lfm2":
            return "output_norm.weight" in shapes and "token_embd_norm.weight" not in shapes
    return False
