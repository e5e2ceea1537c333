"""Real GGUF files of a few hundred kilobytes, with random weights, in the architectures that users run."""

import gguf
import numpy as np

WINDOW = 2048
# Like Qwen3.5's: it thinks unless switched off, wants a user's turn, and shows no thought in earlier turns.
TEMPLATE = """
{%- if 'user' not in messages | map(attribute='role') %}{{ raise_exception('Nobody has asked.') }}{% endif %}
{%- for message in messages %}
    {%- if message.role == 'system' and not loop.first %}{{ raise_exception('The rules come first.') }}{% endif %}
    {{- '<|im_start|>' + message.role + '\n' + message.content.split('</think>')[-1] | trim + '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- '<|im_start|>assistant\n<think>\n' }}
    {%- if enable_thinking is false %}{{ '\n</think>\n\n' }}{% endif %}
{%- endif %}"""

_WIDTH, _HEAD, _HEADS = 64, 32, 2
_LAYERS = {"llama": 4, "qwen35": 4, "gemma2": 4, "gemma3": 6, "gemma4": 6}
_GEMMA4_SLIDES = [True, True, True, False, True, False]
# A byte-level vocabulary spells each unprintable byte with a letter from U+0100 on.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_LETTERS = {byte: chr(byte) for byte in _PRINTABLE}
_LETTERS |= {byte: chr(256 + i) for i, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))}
_MERGES = [("\n", "\n"), ("a", "n"), ("an", "n"), (" ", "Y"), (" ", "N"), ('"', ","), ('"', "}")]
_ADDED = {
    "<|start|>": gguf.TokenType.CONTROL,
    "<|endoftext|>": gguf.TokenType.CONTROL,
    "<|im_start|>": gguf.TokenType.CONTROL,
    "<|im_end|>": gguf.TokenType.CONTROL,
    "<think>": gguf.TokenType.USER_DEFINED,
    "</think>": gguf.TokenType.USER_DEFINED,
    "[PAD7]": gguf.TokenType.UNUSED,
}


def _spell(text):
    return "".join(_LETTERS[byte] for byte in text.encode())


TOKENS = [*(_LETTERS[byte] for byte in range(256)), *(_spell(a + b) for a, b in _MERGES), *_ADDED]


def token(text):
    return TOKENS.index(_spell(text))


def build(path, architecture="qwen35", template=TEMPLATE, add_bos=False, habits=None, scale=1.0):
    """`qwen35` is hybrid, `llama` is plain attention, and the Gemmas have sliding windows: `gemma2` and `gemma3` in
    patterns that only llama.cpp's code knows, `gemma4` in a listed one, with heads by layer and a shared cache.

    `habits` maps a token to those that the model then wants to write, best first. Its turn ends with <|im_end|>,
    which is not its end-of-text token.
    """
    writer = gguf.GGUFWriter(path, architecture)
    _add_shape(writer, architecture)
    _add_vocabulary(writer, add_bos)
    if template:
        writer.add_chat_template(template)
    random = np.random.default_rng(1)
    tensors = {}
    for name, shape in _shapes(architecture).items():
        noise = random.normal(size=shape)
        tensors[name] = 1 + noise / 10 if "norm" in name else noise / np.sqrt(shape[-1])
        if name.endswith("ssm_a"):
            tensors[name] = np.full(shape, -0.01)  # Forgets slowly, so that a wrong state shows long afterwards.
    if habits:
        _instil(tensors, habits)
    for name, tensor in tensors.items():
        writer.add_tensor(name, (tensor * (scale if name == "output.weight" else 1)).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _instil(tensors, habits):
    """Gives each of the habits' tokens an axis of its own, so loud that the layers add nothing to it."""
    tensors["token_embd.weight"] *= 1000
    for axis, (last, wanted) in enumerate(habits.items()):
        tensors["token_embd.weight"][:, axis] = 0
        tensors["token_embd.weight"][token(last)] = 1000 * np.eye(_WIDTH)[axis]
        for rank, following in enumerate(wanted):
            tensors["output.weight"][token(following), axis] = 4 - rank / 2


def _add_vocabulary(writer, add_bos):
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen35")
    writer.add_token_list(TOKENS)
    writer.add_token_types([_ADDED.get(text, gguf.TokenType.NORMAL) for text in TOKENS])
    writer.add_token_merges([f"{_spell(a)} {_spell(b)}" for a, b in _MERGES])
    writer.add_bos_token_id(token("<|start|>"))
    writer.add_eos_token_id(token("<|endoftext|>"))
    writer.add_add_bos_token(add_bos)


def _add_shape(writer, architecture):
    writer.add_context_length(WINDOW)
    writer.add_embedding_length(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_block_count(_LAYERS[architecture])
    writer.add_head_count(_HEADS)
    by_layer = [_HEADS if slides else 1 for slides in _GEMMA4_SLIDES]
    writer.add_head_count_kv(by_layer if architecture == "gemma4" else _HEADS)
    writer.add_layer_norm_rms_eps(1e-6)
    if architecture.startswith("gemma"):
        writer.add_sliding_window(48)
    if architecture == "gemma4":
        writer.add_sliding_window_pattern(_GEMMA4_SLIDES)
        writer.add_shared_kv_layers(2)
        writer.add_embedding_length_per_layer_input(0)
        writer.add_key_length(2 * _HEAD)
        writer.add_value_length(2 * _HEAD)
        writer.add_key_length_swa(_HEAD)
        writer.add_value_length_swa(_HEAD)
    if architecture == "qwen35":
        writer.add_rope_dimension_count(16)
        writer.add_rope_dimension_sections([3, 3, 2, 0])
        writer.add_full_attention_interval(2)
        writer.add_ssm_conv_kernel(4)
        writer.add_ssm_state_size(_HEAD)
        writer.add_ssm_group_count(_HEADS)
        writer.add_ssm_time_step_rank(_HEADS)
        writer.add_ssm_inner_size(_WIDTH)


def _shapes(architecture):
    row, square = (_WIDTH,), (_WIDTH, _WIDTH)
    shapes = {"token_embd.weight": (len(TOKENS), _WIDTH), "output_norm.weight": row}
    if architecture == "gemma4":
        shapes["rope_freqs.weight"] = (_HEAD,)
    if architecture != "gemma2":
        shapes["output.weight"] = (len(TOKENS), _WIDTH)
    for layer in range(_LAYERS[architecture]):
        weights = {"attn_norm": row, "ffn_gate": square, "ffn_up": square, "ffn_down": square}
        attention = dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], square)
        if architecture == "llama":
            weights |= attention | {"ffn_norm": row}
        elif architecture.startswith("gemma"):
            weights |= attention | dict.fromkeys(["ffn_norm", "post_attention_norm", "post_ffw_norm"], row)
            wide = architecture == "gemma4" and not _GEMMA4_SLIDES[layer]
            if architecture != "gemma2":
                weights |= dict.fromkeys(["attn_q_norm", "attn_k_norm"], (2 * _HEAD if wide else _HEAD,))
            if wide:
                weights |= {"attn_q": (2 * _WIDTH, _WIDTH), "attn_output": (_WIDTH, 2 * _WIDTH)}
        elif layer % 2:
            weights |= attention | {"attn_q": (2 * _WIDTH, _WIDTH), "post_attention_norm": row}
            weights |= {"attn_q_norm": (_HEAD,), "attn_k_norm": (_HEAD,)}
        else:
            weights |= {"attn_qkv": (3 * _WIDTH, _WIDTH), "attn_gate": square, "post_attention_norm": row}
            weights |= {"ssm_conv1d": (3 * _WIDTH, 4), "ssm_norm": (_HEAD,), "ssm_out": square}
            weights |= dict.fromkeys(["ssm_alpha", "ssm_beta"], (_HEADS, _WIDTH))
            shapes |= {f"blk.{layer}.ssm_a": (_HEADS,), f"blk.{layer}.ssm_dt.bias": (_HEADS,)}
        shapes |= {f"blk.{layer}.{name}.weight": shape for name, shape in weights.items()}
    return shapes
