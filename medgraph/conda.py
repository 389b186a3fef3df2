"""Packages from conda-forge, unpacked into the user's cache: Java, and QuickUMLS's language data."""

import asyncio
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from medgraph import settings
from medgraph._util.files import private_folder, write_private
from medgraph._util.progress import log
from medgraph.errors import DownloadError


def conda_prefix(name: str, spec: str, only: str = "") -> Path:
    """A folder with the package and all that it depends on or, as private files, `only` one of its folders."""
    prefix = private_folder(settings.cache()) / name
    finished = prefix / ".finished"
    with FileLock(f"{prefix}.lock"):
        if not finished.exists():
            log.info("Downloading %s from conda-forge", spec)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                with ThreadPoolExecutor(1) as thread:  # Jupyter's own thread already runs an event loop
                    thread.submit(asyncio.run, _install(prefix, spec, only)).result()
            except Exception as error:  # rattler's errors have no common base
                raise DownloadError(
                    f"Could not install {spec} from conda-forge: {error}\n"
                    "Check the network, or set MEDGRAPH_CONDA_CHANNEL to your mirror."
                ) from error
            finished.touch()
    return prefix


async def _install(prefix: Path, spec: str, only: str) -> None:
    import rattler
    import rattler.package_streaming

    records = await rattler.solve(
        [settings.conda_channel()], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    if only:
        (record,) = [record for record in records if record.name.normalized == spec.split()[0].lower()]
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            unpacked = Path(scratch, "package")
            await rattler.package_streaming.download_and_extract(
                rattler.Client(), record.url, unpacked, record.sha256
            )
            _copy_privately(unpacked / only, private_folder(prefix))
    else:
        await rattler.install(records, prefix, show_progress=False)


def _copy_privately(source: Path, target: Path) -> None:
    for path in source.iterdir():
        if path.is_dir():
            _copy_privately(path, private_folder(target / path.name))
        else:
            write_private(target / path.name, path.read_bytes())
