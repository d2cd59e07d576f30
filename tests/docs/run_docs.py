"""Runs what README.md and docs/*.md show, and checks their links and the options that they name.

usage: run_docs.py SOURCE_FOLDER BIN_FOLDER [PAGE...]

A page is one shell session in a fresh folder that looks like a built checkout, with the programs on PATH and
scripts/mpi_env.sh in force. Code must stand in a fence, whose first line says how it is tested:

  console             Each `$ ` command runs, and must print the lines below it, on standard output and error together.
                      `...` stands for any text, and alone on a line for any lines. A command goes on after a `\\`. It
                      must exit with 0, or end in `# exits with N`. Lines after the REPL's prompts are its input.
  console needs=gpu   The same where the CUDA engine runs. No other block sees the GPU.
  chain               The text must parse.
  chain passes=TRACE  `clew check --strict` must pass on that trace. With fails=TRACE, `clew check` must fail on it.
  ANY file=NAME       Writes that file, which a later command must name.
  ANY from=PATH       An excerpt of that file of the repository, apart from indentation and `...`.
  ANY skip="REASON"   Is not run, and is listed with the reason. Only README.md may have it, for what runs this test.
  text                A drawing or a table, with no command in it.
"""
import difflib
import os
import re
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from page import Block, Page, broken_links, read_page

PAGE_SECONDS = 300
REPL_PROMPTS = ("clew> ", " ...> ")
MARKS = {"needs", "passes", "fails", "file", "from", "skip"}
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


@dataclass
class Step:
    line: int
    command: str
    output: str = ""
    status: int = 0
    typed: str = ""
    on_gpu: bool = False


def fits(shown: str, actual: str) -> bool:
    pattern = ""
    for line in shown.splitlines():
        parts = map(re.escape, line.rstrip().split("..."))
        pattern += r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(parts) + r"\n"
    return re.fullmatch(pattern, "".join(line.rstrip() + "\n" for line in actual.splitlines())) is not None


def unindented(text: str) -> str:
    return re.sub(r"(?m)^ +", "", text)


def console_steps(block: Block) -> list[Step]:
    steps: list[Step] = []
    for number, line in enumerate(block.text.splitlines(), block.line + 1):
        if line.startswith("$ "):
            steps.append(Step(number, line[2:], on_gpu="needs" in block.marks))
        elif not steps:
            raise ValueError("a console block begins with `$ `")
        elif steps[-1].command.endswith("\\"):
            steps[-1].command += "\n" + line
        elif line.startswith(REPL_PROMPTS):
            steps[-1].typed += line[len(REPL_PROMPTS[0]):] + "\n"
        else:
            steps[-1].output += line + "\n"
    for step in steps:
        if stated := re.search(r"# exits with (\d+)$", step.command):
            step.status = int(stated[1])
    return steps


def chain_steps(block: Block) -> list[Step]:
    text = shlex.quote(block.text)
    steps = [Step(block.line, "cat >block.chain && echo load block.chain | clew repl", "...", typed=block.text)]
    if "passes" in block.marks:
        steps.append(Step(block.line, f"clew check {block.marks['passes']} --strict -e {text}", "..."))
    if "fails" in block.marks:
        steps.append(Step(block.line, f"clew check {block.marks['fails']} -e {text}", "...", status=1))
    return steps


def block_steps(block: Block, page: Page, source: Path) -> list[Step]:
    """Raises ValueError for a block that nothing would test, and for an excerpt that is wrong."""
    if block.marks.keys() - MARKS or block.marks.get("needs", "gpu") != "gpu":
        raise ValueError(f"unknown mark among {block.marks}")
    if block.language == "console":
        return console_steps(block)
    steps = chain_steps(block) if block.language == "chain" else []
    if name := block.marks.get("file"):
        if not any(name in later.text for later in page.blocks if later.line > block.line):
            raise ValueError(f"no later command names {name}")
        steps.append(Step(block.line, f"cat >{shlex.quote(name)}", typed=block.text))
    if path := block.marks.get("from"):
        if not fits(f"...\n{unindented(block.text)}...", unindented((source / path).read_text())):
            raise ValueError(f"{path} does not have this text")
    elif not steps and (block.language != "text" or re.search(r"(?m)^(\$|clew) ", block.text)):
        raise ValueError(f"nothing tests this block; {Path(__file__).name} lists the ways")
    return steps


def make_checkout(folder: Path, source: Path, programs: Path) -> None:
    (folder / "build").mkdir(parents=True)
    for name in ("bin", "lib", "cmake_install.cmake"):
        (folder / "build" / name).symlink_to(programs.parent / name)
    # Copies, so that no command changes the sources.
    for name in ("docs", "examples", "instrument/include", "scripts"):
        shutil.copytree(source / name, folder / name)
    with closing(sqlite3.connect(folder / "report.sqlite")) as report:
        report.executescript((source / "tests/docs/report.sql").read_text())


def run_session(steps: list[Step], scratch: Path, programs: Path) -> None:
    """Leaves N.output in `scratch` for each step that began, and N.status for each that ended."""
    script = ". scripts/mpi_env.sh\n"
    for number, step in enumerate(steps):
        (scratch / f"{number}.input").write_text(step.typed)
        stem = shlex.quote(str(scratch / str(number)))
        devices = os.environ.get("CUDA_VISIBLE_DEVICES", "0") if step.on_gpu else ""
        script += f"export CUDA_VISIBLE_DEVICES={shlex.quote(devices)}\n"
        script += f"{{ {step.command}\n}} <{stem}.input >{stem}.output 2>&1; echo $? >{stem}.status\n"
    environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", "CLEW_HISTORY": ""}
    with subprocess.Popen(["bash", "-c", script + "wait"], cwd=scratch / "checkout", env=environment,
                          start_new_session=True) as shell:
        try:
            shell.wait(PAGE_SECONDS)
        except subprocess.TimeoutExpired:
            print(f"A page took more than {PAGE_SECONDS} s, and was stopped.")
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGTERM)


def failed_steps(steps: list[Step], page: Page, source: Path, programs: Path) -> list[str]:
    faults = []
    with tempfile.TemporaryDirectory(prefix="clew_docs_") as name:
        scratch = Path(name)
        make_checkout(scratch / "checkout", source, programs)
        run_session(steps, scratch, programs)
        for number, step in enumerate(steps):
            place = f"{page.path}:{step.line}: `{step.command}`"
            if not (scratch / f"{number}.status").exists():
                return faults + [f"{place} did not end"]
            status = int((scratch / f"{number}.status").read_text())
            output = (scratch / f"{number}.output").read_text(errors="replace")
            if status != step.status:
                faults.append(f"{place} exits with {status}, not {step.status}:\n{output}")
            elif not fits(step.output, output):
                shown, printed = step.output.splitlines(), output.splitlines()
                changes = difflib.unified_diff(shown, printed, "shown", "printed", lineterm="")
                faults.append("\n".join([f"{place} prints something else:", *changes]))
    return faults


def options_by_command(clew: Path) -> dict[str, set[str]]:
    """As `--help` lists them. Those of `clew` itself are under the empty name."""
    def help_of(command: str) -> str:
        return subprocess.run([clew, *command.split(), "--help"], check=True, capture_output=True, text=True).stdout

    commands = re.findall(r"(?m)^  ([a-z]+)  ", help_of(""))
    return {command: set(OPTION.findall(" ".join(re.findall(r"(?m)^  (-\S+)", help_of(command)))))
            for command in ["", *commands]}


def wrong_options(page: Page, options: dict[str, set[str]]) -> list[str]:
    """Any page may name only options that a command has. commands.md must also name them all."""
    faults = []
    for line, span in page.code_spans:
        if call := re.match(r"clew ([a-z]+)(.*?)( -- |$)", span):
            if call[1] not in options or set(OPTION.findall(call[2])) - options[call[1]]:
                faults.append(f"{page.path}:{line}: `{span}` names a command or an option that --help does not")
    if page.path.name == "commands.md":
        spans = "\n".join(span for _, span in page.code_spans)
        named = set(OPTION.findall(spans)) | set(re.findall(r"(?m)^clew ([a-z]+)", spans))
        listed = set().union(*options.values()) | options.keys() - {""}
        faults += [f"{page.path}: {word} is not in --help" for word in sorted(named - listed)]
        faults += [f"{page.path}: {word} is only in --help" for word in sorted(listed - named)]
    return faults


def cuda_engine_runs(source: Path, clew: Path) -> bool:
    command = [clew, "match", source / "examples/traces/missing_wait.jsonl", "-e", "W", "--engine", "cuda"]
    return subprocess.run(command, capture_output=True).returncode == 0


def main(source: Path, programs: Path, paths: list[Path]) -> int:
    options = options_by_command(programs / "clew")
    has_gpu = cuda_engine_runs(source, programs / "clew")
    faults: list[str] = []
    ran = skipped = 0
    for path in paths or [source / "README.md", *sorted(source.glob("docs/*.md"))]:
        page = read_page(path)
        faults += page.faults + broken_links(page) + wrong_options(page, options)
        steps: list[Step] = []
        for block in page.blocks:
            if "skip" in block.marks and path.name != "README.md":
                faults.append(f"{path}:{block.line}: only README.md may skip a block")
            lacks_gpu = block.marks.get("needs") == "gpu" and not has_gpu
            if reason := "needs a GPU" if lacks_gpu else block.marks.get("skip"):
                print(f"{path}:{block.line}: skipped: {reason}")
                skipped += 1
                continue
            try:
                steps += block_steps(block, page, source)
            except (ValueError, OSError) as error:
                faults.append(f"{path}:{block.line}: {error}")
        faults += failed_steps(steps, page, source, programs)
        ran += len(steps)
    print(*faults, f"{ran} commands ran, {skipped} blocks were skipped, {len(faults)} faults.", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folders = [Path(argument).resolve() for argument in sys.argv[1:]]
    sys.exit(main(folders[0], folders[1], folders[2:]))
