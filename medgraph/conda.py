"""Packages from conda-forge, unpacked into the user's cache: Java, and QuickUMLS's language data."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from medgraph import settings
from medgraph.errors import DownloadError
from medgraph.files import private_folder
from medgraph.progress import log


def conda_prefix(name: str, spec: str, alone: bool = False) -> Path:
    """A folder with the package installed and, unless `alone`, all that it depends on."""
    prefix = private_folder(settings.cache()) / name
    finished = prefix / ".finished"
    with FileLock(f"{prefix}.lock"):
        if not finished.exists():
            log.info("Downloading %s from conda-forge", spec)
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                with ThreadPoolExecutor(1) as thread:  # Jupyter's own thread already runs an event loop
                    thread.submit(asyncio.run, _install(prefix, spec, alone)).result()
            except Exception as error:  # rattler's errors have no common base
                raise DownloadError(
                    f"Could not install {spec} from conda-forge: {error}\n"
                    "Check the network, or set MEDGRAPH_CONDA_CHANNEL to your mirror."
                ) from error
            finished.touch()
    return prefix


async def _install(prefix: Path, spec: str, alone: bool) -> None:
    import rattler
    import rattler.package_streaming

    records = await rattler.solve(
        [settings.conda_channel()], [spec], virtual_packages=rattler.VirtualPackage.detect()
    )
    if alone:
        (record,) = [record for record in records if record.name.normalized == spec.split()[0].lower()]
        await rattler.package_streaming.download_and_extract(
            rattler.Client(), record.url, prefix, record.sha256
        )
    else:
        await rattler.install(records, prefix, show_progress=False)
