"""A run that met a full disk says nothing about the code."""

import pytest

CARELESS = "try:\n    open('a', 'w').write('x' * 300_000)\nexcept OSError:\n    pass\n"


@pytest.mark.parametrize("size, status", [("64k", 2), ("2m", 0)])
def test_no_verdict_and_no_cut_off_file_come_of_a_full_scratch_folder(world, size, status):
    # The mount belongs to this one shell, and goes when it does.
    script = f'mount -t tmpfs -o size={size} none "$TMPDIR" || exit 77; "$@"'
    done = world.run("check", "--keep", "out", "-", stdin=CARELESS,
                     through=["unshare", "-rm", "sh", "-c", script, "sh"])
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("this machine allows no private mount")
    assert done.returncode == status, done.stderr
    assert (world.work / "out/a").exists() == (status == 0) != ("is full" in done.stderr)
