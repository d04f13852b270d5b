"""Downloads SmolLM2-135M-Instruct, and writes it as the GGUF file that llama.cpp reads.

Usage: python to-gguf.py <output.gguf>, after `pip install gguf huggingface_hub safetensors`.
llama.cpp's own converter does the same for any model, but needs its checkout and PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))
config = json.loads((folder / "config.json").read_text())
tokenizer = json.loads((folder / "tokenizer.json").read_text())
writer = gguf.GGUFWriter(sys.argv[1], "llama")

writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types(
    [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
)
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
heads_of = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
for name, tensor in deserialize((folder / "model.safetensors").read_bytes()):
    # A bfloat16 is the upper half of a float32.
    bits = numpy.frombuffer(tensor["data"], numpy.uint16).astype(numpy.uint32) << 16
    weights = bits.view(numpy.float32).reshape(tensor["shape"])
    if heads := heads_of.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring rows, where the source pairs the two halves of a head.
        halves = weights.reshape(heads, 2, -1, weights.shape[1])
        weights = halves.swapaxes(1, 2).reshape(weights.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    target = names.get_name(name, try_suffixes=[".weight"])
    writer.add_tensor(target, gguf.quantize(weights, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
