"""Runs llama.cpp's server on loopback, on a Q8_0 copy of a SmolLM model. `make test-slow` builds it."""

import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import torch
import transformers

from lattice_nb.files.downloads import cache_folder


def write_gguf(name, path):
    network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
    tokenizer, config = transformers.AutoTokenizer.from_pretrained(name), network.config
    third = config.model_type == "smollm3"
    architecture = gguf.MODEL_ARCH.SMOLLM3 if third else gguf.MODEL_ARCH.LLAMA
    writer = gguf.GGUFWriter(path, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe" if third else "smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(list(range(config.vocab_size))))
    writer.add_token_types([3 if i in tokenizer.added_tokens_decoder else 1 for i in range(config.vocab_size)])
    writer.add_token_merges(
        [" ".join(pair) for pair in json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]]
    )
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)
    names, q8 = gguf.get_tensor_name_map(architecture, config.num_hidden_layers), gguf.GGMLQuantizationType.Q8_0
    for key, weight in network.named_parameters():
        values = weight.detach().float().numpy()
        if heads := {"q_proj": config.num_attention_heads, "k_proj": config.num_key_value_heads}.get(
            key.split(".")[-2]
        ):
            # llama.cpp rotates neighbouring dimensions, where transformers pairs the two halves of a head.
            values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        stored = (gguf.quants.quantize(values, q8), None, q8) if values.ndim == 2 else (values,)
        writer.add_tensor(names.get_name(key, try_suffixes=[".weight"]), *stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(name, *options):
    program = shutil.which("llama-server") or Path(__file__).parent.parent / ".llama/bin/llama-server"
    path = cache_folder() / f"{name.split('/')[-1]}-q8_0.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_gguf(name, path.with_suffix(".partial"))
        path.with_suffix(".partial").rename(path)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [program, "-m", path, "--host", "127.0.0.1", "--port", port, "-c", 6144, "-t", os.cpu_count(), *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(480):
                assert server.poll() is None, "llama-server stopped"
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                    break
                time.sleep(0.25)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
