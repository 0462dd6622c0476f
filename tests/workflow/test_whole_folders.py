import pytest

from midrib.jobs.running import whole_folders


def fill(folders, outputs):
    for folder in folders:
        folder.mkdir()
        (folder / "a.parquet").touch()
    assert not any(output.exists() for output in outputs)


def test_a_jobs_folders_appear_only_when_it_has_finished(tmp_path):
    outputs = [tmp_path / "points", tmp_path / "labels"]
    with pytest.raises(KeyboardInterrupt), whole_folders(outputs) as folders:
        fill(folders, outputs)
        raise KeyboardInterrupt
    assert not any(tmp_path.iterdir())
    with whole_folders(outputs) as folders:
        fill(folders, outputs)
    assert set(tmp_path.glob("*/*")) == {output / "a.parquet" for output in outputs}
