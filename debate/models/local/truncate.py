"""Copy the first layers of a GGUF model. llama.cpp gives only the last layer's state, and loads no part of a file."""

from pathlib import Path

import gguf


def truncate(source: Path, target: Path, layers: int) -> None:
    reader = gguf.GGUFReader(source)
    values = {name: field for name, field in reader.fields.items() if not name.startswith("GGUF.")}
    writer = gguf.GGUFWriter(target, values.pop("general.architecture").contents())
    try:
        for name, field in values.items():
            value = layers if name.endswith(".block_count") else field.contents()
            writer.add_key_value(name, value, *field.types)
        for tensor in reader.tensors:
            if not tensor.name.startswith("blk.") or int(tensor.name.split(".")[1]) < layers:
                writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()
