"""Random file operations, by a seed. It prints what each gave, so that two runs can be compared.
Usage: operations.py SEED COUNT, in the folder that `plant` has filled."""

import ctypes
import errno
import os
import random
import stat
import sys

NAMES = ["a", "b", "c", "d", "e"]
OLD = 1_000_000_000
MODES = [0o644, 0o755, 0o700, 0o600, 0o555, 0o444, 0o750, 0o2755, 0o300]


def plant(folder, dice, depth=0):
    for name in NAMES:
        path, kind = folder / name, dice.choice("fffddlh-" if depth < 2 else "fflh-")
        files = sorted(each for each in folder.rglob("*") if stat.S_ISREG(each.lstat().st_mode))
        if kind == "d":
            path.mkdir()
            plant(path, dice, depth + 1)
        elif kind == "l":
            path.symlink_to(dice.choice(NAMES))
        elif kind == "h" and files:
            os.link(dice.choice(files), path)
        elif kind == "f":
            path.write_text(f"{name} {depth} " * dice.randrange(40))
        if kind != "-" and os.path.lexists(path):
            os.utime(path, (OLD, OLD + dice.randrange(99)), follow_symlinks=False)


def described(info):
    is_folder = stat.S_ISDIR(info.st_mode)
    return (oct(info.st_mode), info.st_nlink, 0 if is_folder else info.st_size,
            min(info.st_mtime_ns, (OLD + 100) * 10**9))


class Operations:
    def __init__(self, seed):
        self.dice, self.top, self.files = random.Random(seed), os.getcwd(), []

    def path(self):
        """It has no way out of the folder: no link climbs, and neither does a path."""
        dice = self.dice
        parts = [dice.choice(NAMES) for _ in range(dice.choice([1, 1, 1, 2, 2, 3]))]
        if dice.random() < 0.05:
            parts.insert(dice.randrange(len(parts) + 1), ".")
        start = self.top + "/" if dice.random() < 0.5 else ""
        return start + "/".join(parts) + ("/" if dice.random() < 0.05 else "")

    def file(self):
        return self.dice.choice(self.files)

    def do_open(self):
        flags = self.dice.choice([os.O_RDONLY, os.O_WRONLY, os.O_RDWR])
        for flag in (os.O_CREAT, os.O_CREAT, os.O_TRUNC, os.O_APPEND, os.O_EXCL, os.O_NOFOLLOW):
            flags |= flag if self.dice.random() < 0.25 else 0
        self.files.append(os.open(self.path(), flags, self.dice.choice(MODES[:6])))
        if len(self.files) > 4:
            os.close(self.files.pop(0))

    def do_save(self):
        with open(self.path(), self.dice.choice("wa")) as file:
            file.write(f"saved {self.dice.random()}\n")

    def do_load(self):
        with open(self.path()) as file:
            return file.read()

    def do_write(self):
        return os.write(self.file(), b"%d" % self.dice.randrange(10**9))

    def do_read(self):
        return os.read(self.file(), 7)

    def do_fstat(self):
        return described(os.fstat(self.file()))

    def do_stat(self):
        return described(os.stat(self.path(), follow_symlinks=self.dice.random() < 0.5))

    def do_same(self):
        return os.path.samestat(os.stat(self.path()), os.fstat(self.file()))

    def do_list(self):
        return sorted((each.name, each.is_symlink()) for each in os.scandir(self.path()))

    def do_access(self):
        return os.access(self.path(), self.dice.randrange(8))

    def do_readlink(self):
        return os.readlink(self.path())

    def do_mkdir(self):
        os.mkdir(self.path())

    def do_rmdir(self):
        os.rmdir(self.path())

    def do_unlink(self):
        os.unlink(self.path())

    def do_rename(self):
        os.rename(self.path(), self.path())

    do_move = do_rename

    def do_swap(self):
        libc = ctypes.CDLL(None, use_errno=True)
        paths = [self.path().encode() for _ in range(2)]
        if libc.renameat2(-100, paths[0], -100, paths[1], self.dice.choice([1, 2])):
            raise OSError(ctypes.get_errno(), "")

    def do_link(self):
        os.link(self.path(), self.path(), follow_symlinks=False)

    def do_symlink(self):
        os.symlink(self.path().rstrip("/"), self.path())

    def do_chmod(self):
        os.chmod(self.path(), self.dice.choice(MODES[:-1]) | 0o500)

    def do_fchmod(self):
        os.fchmod(self.file(), self.dice.choice(MODES[:-1]) | 0o500)

    def do_utime(self):
        os.utime(self.path(), ns=(0, self.dice.randrange(OLD * 10**9)),
                 follow_symlinks=self.dice.random() < 0.5)

    def do_truncate(self):
        os.truncate(self.path(), self.dice.randrange(1, 50))

    def do_chdir(self):
        os.chdir(self.dice.choice([self.path(), self.top]))
        return os.getcwd()

    def do_umask(self):
        os.umask(self.dice.choice([0o022, 0o077, 0o002]))


def main(seed, count):
    operations = Operations(seed)
    names = sorted(name for name in dir(operations) if name.startswith("do_"))
    for _ in range(count):
        name = operations.dice.choice(names)
        try:
            result = getattr(operations, name)()
        except OSError as error:
            result = errno.errorcode[error.errno]
        except IndexError:
            result = "no open file"
        print(name, repr(result).replace(operations.top, "TOP"))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
