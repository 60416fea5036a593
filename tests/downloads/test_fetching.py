import hashlib
import io
import random
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from demarcate.errors import InputError
from demarcate.io.archives import unpack
from demarcate.io.download_record import Download
from demarcate.io.downloads import fetch_all

CONTENT = random.Random(0).randbytes(50_000)
MD5 = f"md5:{hashlib.md5(CONTENT).hexdigest()}"


def tar_of(name, **fields):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        member = tarfile.TarInfo(name).replace(**fields)
        member.type = tarfile.SYMTYPE if fields else tarfile.REGTYPE
        member.size = 0 if fields else len(CONTENT)
        tar.addfile(member, io.BytesIO(CONTENT))
    return packed.getvalue()


def zip_of(name):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        zipped.writestr(name, CONTENT)
    return packed.getvalue()


@pytest.fixture
def download(host):
    host.files["/a.bin"] = CONTENT
    return Download(path="a.bin", url=f"{host.url}/a.bin", checksum=MD5)


@pytest.mark.parametrize("fault", ["drop", "truncate", "corrupt", "busy", "page"])
def test_a_spoilt_reply_is_retried_and_never_stands_under_the_final_name(host, download, tmp_path, fault):
    host.faults["/a.bin"] = [fault, fault]
    was_there = []
    host.on_request = lambda: was_there.append((tmp_path / "a.bin").exists())
    fetch_all([download], tmp_path)
    assert was_there == [False] * 3
    assert (tmp_path / "a.bin").read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["truncate", "page"])
def test_without_a_checksum_a_short_reply_or_a_web_page_is_still_noticed(host, download, tmp_path, fault):
    host.faults["/a.bin"] = [fault]
    fetch_all([download.model_copy(update={"checksum": None})], tmp_path)
    assert (tmp_path / "a.bin").read_bytes() == CONTENT


def test_lasting_corruption_is_an_error_that_leaves_no_data(host, download, tmp_path):
    host.faults["/a.bin"] = ["corrupt"] * 9
    with pytest.raises(InputError, match=r"a\.bin could not be downloaded .*MD5"):
        fetch_all([download], tmp_path)
    assert len(host.requests) == 5
    assert [path.name for path in tmp_path.rglob("*") if path.suffix != ".lock"] == []


def test_a_missing_file_is_not_asked_for_again(host, tmp_path):
    with pytest.raises(InputError, match="404"):
        fetch_all([Download(path="b", url=f"{host.url}/b")], tmp_path)
    assert host.requests == ["/b"]


def test_projects_that_fetch_at_once_or_later_share_one_download(host, download, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: fetch_all([download], tmp_path), range(4)))
    fetch_all([download], tmp_path)
    assert host.requests == ["/a.bin"]


def test_another_data_set_of_the_same_name_is_refused(host, download, tmp_path):
    fetch_all([download], tmp_path)
    with pytest.raises(InputError, match="another name"):
        fetch_all([Download(path="a.bin", url=f"{host.url}/other.bin")], tmp_path)


@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_a_corrupt_archive_is_fetched_again_though_it_has_no_checksum(host, tmp_path, pack):
    host.files["/a"], host.faults["/a"] = pack("spatial/a.bin"), ["corrupt"]
    fetch_all([Download(path="unpacked", url=f"{host.url}/a", unpack=True)], tmp_path)
    assert (tmp_path / "unpacked/spatial/a.bin").read_bytes() == CONTENT


def test_archives_cannot_write_outside_their_folder(tmp_path):
    outside = tmp_path / "outside"
    for packed in (
        tar_of("../outside"),
        tar_of(str(outside)),
        tar_of("link", linkname=str(outside)),
        zip_of("../outside"),
    ):
        (tmp_path / "archive").write_bytes(packed)
        with pytest.raises(InputError, match="outside its folder"):
            unpack(tmp_path / "archive", tmp_path / "inside")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["archive", "inside"]


def test_a_download_cannot_name_a_place_outside_the_cache():
    with pytest.raises(InputError, match="not inside"):
        Download.checked({"path": "../a", "url": "http://127.0.0.1/a"}, "config.yaml")
