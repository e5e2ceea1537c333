"""The models that the product can fetch, each pinned to a revision and a checksum."""

from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct

Use = Literal["answers", "search"]


class RemoteFile(Struct, frozen=True):
    name: str
    """Its path in the repository."""
    size: int
    sha256: str


class CatalogModel(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    description: str
    use: Use = "answers"
    """A model for search is fetched and deleted like any other, but never answers."""
    repository: str
    revision: str
    files: tuple[RemoteFile, ...]
    built_size: int = 0
    """Set where `files` are original weights that are converted here: roughly the size of the result."""
    try_out: bool = False
    cores: int = 1
    """It is recommended only where there are that many."""

    @property
    def is_folder(self) -> bool:
        """Several files that are used as they come stay together in a folder."""
        return len(self.files) > 1 and not self.built_size

    @property
    def file_name(self) -> str:
        if self.built_size:
            return f"{self.name}.gguf"
        return self.name if self.is_folder else PurePosixPath(self.files[0].name).name

    @property
    def size(self) -> int:
        return self.built_size or self.download_size

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)

    def arriving_in(self, downloads: Path) -> Path:
        return downloads / "files"

    def arrived_in(self, downloads: Path) -> int:
        """How many bytes of an unfinished download are there."""
        return sum(min(file.size, size_on_disk(self.arriving_in(downloads) / file.name)) for file in self.files)


# In order of preference: with no choice made, the first one installed is used.
CATALOG = (
    CatalogModel(
        name="recommended",
        title="Qwen3.5 4B",
        description="The choice for most laptops",
        cores=4,
        repository="unsloth/Qwen3.5-4B-GGUF",
        revision="e87f176479d0855a907a41277aca2f8ee7a09523",
        files=(
            RemoteFile(
                "Qwen3.5-4B-Q4_K_M.gguf", 2740937888, "00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4"
            ),
        ),
    ),
    CatalogModel(
        name="large",
        title="Qwen3.5 9B",
        description="Larger and slower, for powerful computers",
        cores=20,
        repository="unsloth/Qwen3.5-9B-GGUF",
        revision="3885219b6810b007914f3a7950a8d1b469d598a5",
        files=(
            RemoteFile(
                "Qwen3.5-9B-Q4_K_M.gguf", 5680522464, "03b74727a860a56338e042c4420bb3f04b2fec5734175f4cb9fa853daf52b7e8"
            ),
        ),
    ),
    CatalogModel(
        name="small",
        title="MiniCPM5 2B",
        description="Lighter and quicker, for English and Chinese",
        repository="openbmb/MiniCPM5-2B-GGUF",
        revision="2079a22f3beaa4e306449978533478fe0522f4b3",
        files=(
            RemoteFile(
                "MiniCPM5-2B-Q4_K_M.gguf",
                1561318368,
                "ec2d5801640099e97d8d7e8003ad4d81f336e757811f03a26173dddf386602fd",
            ),
        ),
    ),
    CatalogModel(
        name="tiny",
        title="SmolLM2 360M",
        description="A try-out with weak answers",
        repository="HuggingFaceTB/SmolLM2-360M-Instruct",
        revision="a10cc1512eabd3dde888204e902eca88bddb4951",
        files=(
            RemoteFile("config.json", 846, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
            RemoteFile(
                "tokenizer_config.json", 3764, "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"
            ),
            RemoteFile("tokenizer.json", 2104556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"),
            RemoteFile(
                "model.safetensors", 723674912, "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"
            ),
        ),
        built_size=390_000_000,
        try_out=True,
    ),
    CatalogModel(
        name="meaning",
        title="Granite Embedding 107M",
        description="Lets search find what is put in other words, or in another language",
        use="search",
        repository="ibm-granite/granite-embedding-107m-multilingual",
        revision="d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        files=(
            RemoteFile("config.json", 697, "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf"),
            RemoteFile("tokenizer.json", 9081382, "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78"),
            RemoteFile(
                "model.safetensors", 214000232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"
            ),
        ),
        built_size=122_000_000,
    ),
)


def is_try_out(name: str) -> bool:
    """Whether a model, as an answer or the list of models names it, is one whose answers are known to be weak."""
    return any(model.try_out and model.name == name for model in CATALOG)


def size_on_disk(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def size_in_words(size: float) -> str:
    for unit, name in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if size >= unit * 0.9995:
            return f"{size / unit:.{1 if size < 9.95 * unit or name == 'GB' else 0}f} {name}"
    return f"{size:.0f} bytes" if size else "0 MB"
