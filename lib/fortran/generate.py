#!/usr/bin/env python3
"""Writes lib/fortran/generated from the C headers. With --check, fails if that folder is stale.

Every C function gets a raw interface: mlp_predict is c_predict in the module mlp_c. A function of
numbers, text and handles also gets its Fortran form, unless a source in this folder defines one.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parent / "include" / "mlp"
# The header of each library, by the name of its Fortran module.
LIBRARIES = {"mlp": "mlp.h", "mlp_exchange": "exchange.h", "mlp_mpi": "mpi.h"}

# What a C declaration does not say.
# These pointers lead to one number. Other pointers to numbers are arrays.
SCALAR_RESULTS = set(
    "centre gflops kind loss nan_rows node power size transform value width".split()
)
# These functions keep a pointer or take NULL for one, so their arrays and text are addresses.
TAKE_ADDRESSES = re.compile(
    r"mlp_(jacobian|vjp|jvp|hessian|hvp|predict_dataset|dataset_(read|set_labels)"
    r"|graph_affine|trainer_set_checkpoint)(_f64|_ex)?"
)
# These arguments are optional and follow `status`. Left out, they are 0 or NULL.
OPTIONAL_INPUTS = {"flags", "threads", "validation"}
OPTIONAL_RESULTS = {"loss", "nan_rows"}
# These results are optional too, but keep their place.
OPTIONAL_IN_PLACE = {"node", "power", "centre", "width"}
# These arguments and functions keep their 64 bits. Other integers are of the default kind.
LONG_INTEGERS = {"memory_budget", "mlp_array_extent", "mlp_array_size"}

NUMBERS = {
    "int": "integer(c_int)",
    "int32_t": "integer(c_int32_t)",
    "int64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "float": "real(c_float)",
    "double": "real(c_double)",
    "MPI_Fint": "integer(c_int)",
}


def read_header(name: str) -> str:
    return re.sub(r"/\*.*?\*/", "", (HEADERS / name).read_text(), flags=re.S)


def library_text(header: str) -> str:
    """The declarations of a library. mlp.h stands for the headers that it includes."""
    text = read_header(header)
    parts = re.findall(r"#include <mlp/(.+)>", text)
    return "".join(map(read_header, parts)) if header == "mlp.h" else text


DECLARATIONS = "".join(map(library_text, LIBRARIES.values()))
HANDLES = re.findall(r"typedef struct (\w+)", DECLARATIONS)
NUMBERS |= dict.fromkeys(re.findall(r"typedef enum (\w+)", DECLARATIONS), "integer(c_int)")
HAND_WRITTEN = {
    name
    for path in [*HERE.glob("*.f90"), *HERE.glob("*.inc")]
    for name in re.findall(r"(?:subroutine|function|interface|type ::) (mlp_\w+)", path.read_text())
}


@dataclass
class Variable:
    """A C argument, or a function's name with the type of its result."""

    name: str
    base: str
    stars: int
    const: bool

    @staticmethod
    def parse(declaration: str) -> "Variable":
        base, name = (word for word in re.findall(r"\w+", declaration) if word != "const")
        return Variable(name, base, declaration.count("*"), "const " in declaration)

    def is_text(self) -> bool:
        return (self.base, self.stars, self.const) == ("char", 1, True)

    def is_scalar_result(self) -> bool:
        is_output = self.base in NUMBERS and self.stars == 1 and not self.const
        return is_output and self.name in SCALAR_RESULTS

    def fortran_type(self) -> str:
        """The type of a number in a Fortran form."""
        raw = NUMBERS[self.base]
        return raw if raw.startswith("real") or self.name in LONG_INTEGERS else "integer"

    def convert(self, value: str) -> str:
        raw = NUMBERS[self.base]
        return value if raw == self.fortran_type() else f"int({value}, {raw[8:-1]})"


@dataclass
class Function:
    result: Variable
    arguments: list[Variable]

    @property
    def raw_name(self) -> str:
        return "c_" + self.result.name.removeprefix("mlp_")


def functions(text: str) -> Iterator[Function]:
    for head, listed in re.findall(r"^MLP_API ([^(]+)\(([^)]*)\);", text, flags=re.M):
        if "MPI_Comm" not in listed:  # Fortran calls the _f form.
            arguments = [] if listed == "void" else listed.split(",")
            yield Function(Variable.parse(head), list(map(Variable.parse, arguments)))


def procedure(kind: str, heading: str, body: list[str]) -> list[str]:
    return [heading, *indent(body), f"end {kind}"]


def indent(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else "" for line in lines]


def raw_type(argument: Variable, function: Function) -> str:
    """The declaration of an argument in a raw interface, with {} for its name."""
    intent = "intent(in)" if argument.const else "intent(inout)"
    if argument.base.endswith("_callback"):
        return "type(c_funptr), value :: {}"
    if argument.stars == 0:
        return NUMBERS[argument.base] + ", value :: {}"
    if argument.stars == 2:
        return f"type(c_ptr), {intent} :: {{}}" + "(*)" * argument.const
    if TAKE_ADDRESSES.fullmatch(function.result.name) and not argument.is_scalar_result():
        return "type(c_ptr), value :: {}"
    if argument.is_text():
        return "character(kind=c_char), intent(in) :: {}(*)"
    if argument.is_scalar_result():
        return f"{NUMBERS[argument.base]}, {intent} :: {{}}"
    if argument.base in NUMBERS:
        return f"{NUMBERS[argument.base]}, {intent} :: {{}}(*)"
    return "type(c_ptr), value :: {}"


def raw_interface(function: Function) -> list[str]:
    # Each function has a body of its own. With `procedure(shared), bind(c)`, gfortran 12 passes
    # value arguments by reference from the second call on.
    result = function.result
    names = ", ".join(argument.name for argument in function.arguments)
    heading = f"{function.raw_name}({names}) bind(c, name='{result.name}')"
    groups: dict[str, list[str]] = {}
    for argument in function.arguments:
        kind, name = raw_type(argument, function).format(argument.name).split(" :: ")
        groups.setdefault(kind, []).append(name)
    body = ["import", *(f"{kind} :: {', '.join(group)}" for kind, group in groups.items())]
    if (result.base, result.stars) == ("void", 0):
        return procedure("subroutine", f"subroutine {heading}", body)
    # Accessors are pure, so that they can give the length of a text result.
    only_reads = all(argument.const or not argument.stars for argument in function.arguments)
    pure = "pure " * (only_reads and result.base not in ("mlp_status", "void") or result.const)
    kind = "type(c_ptr)" if result.stars else NUMBERS[result.base]
    return procedure("function", f"{pure}{kind} function {heading}", body)


def fortran_form(name: str, function: Function) -> list[str] | None:
    """The procedure that docs/fortran.md describes, or None if the function takes an array."""
    required, optional, passed = list[str](), list[str](), list[str]()
    declared, before, after = list[str](), list[str](), list[str]()
    for argument in function.arguments:
        word, is_result = argument.name, argument.is_scalar_result()
        is_late = word in (OPTIONAL_RESULTS if is_result else OPTIONAL_INPUTS)
        intent = "out" if is_result else "in"
        is_optional = is_late or (is_result and word in OPTIONAL_IN_PLACE)
        if argument.is_text():
            kind, value = "character(*)", f"c_text({word})"
        elif argument.base in HANDLES and not (argument.stars == 2 and argument.const):
            kind, value = f"type({argument.base})", f"{word}%handle"
            if argument.stars == 2:
                intent = "out"
            elif name.endswith("_free"):
                intent = "inout"
                after.append(f"{word} = {argument.base}()")
            elif is_late or (word == "options" and argument.const):
                is_optional, value = True, f"or_no_{argument.base[4:]}({word})"
        elif is_result:
            kind, value = argument.fortran_type(), f"raw_{word}"
            declared.append(f"{NUMBERS[argument.base]} :: {value}")
            before.append(f"{value} = 0")
            copy = f"{word} = int({value})" if kind == "integer" else f"{word} = {value}"
            after.append(f"if (present({word})) {copy}" if is_optional else copy)
        elif argument.base in NUMBERS and argument.stars == 0:
            kind = argument.fortran_type()
            value = f"or_zero({word})" if is_late else argument.convert(word)
        else:
            return None
        declared.append(f"{kind}, intent({intent}){', optional' * is_optional} :: {word}")
        (optional if is_late else required).append(word)
        passed.append(value)

    result, call = function.result, f"{function.raw_name}({', '.join(passed)})"
    if result.base == "mlp_status":
        required.append("status")
        declared.append("integer, intent(out), optional :: status")
    signature = f"{name}({', '.join(required + optional)})"
    if result.base in ("mlp_status", "void") and not result.stars:
        action = f"call {call}" if result.base == "void" else f"call finish({call}, status)"
        body = [*declared, *before, action, *after]
        return procedure("subroutine", f"subroutine {signature}", body)
    if result.is_text():
        heading = f"function {signature} result(string)"
        body = [f"character(text_length({call})) :: string", f"call copy_text({call}, string)"]
    elif result.base in HANDLES:
        heading, body = f"type({result.base}) function {signature}", [f"{name}%handle = {call}"]
    elif result.stars:
        return None
    elif "_has_" in name:
        heading, body = f"pure logical function {signature}", [f"{name} = {call} > 0"]
    else:
        kind = result.fortran_type()
        heading = f"pure {kind} function {signature}"
        body = [f"{name} = int({call})" if kind == "integer" else f"{name} = {call}"]
    return procedure("function", heading, declared + body)


def constants() -> list[str]:
    body = ["use, intrinsic :: iso_c_binding, only: c_null_ptr, c_ptr", "implicit none"]
    body += ["private :: c_null_ptr, c_ptr", ""]
    for name, number, shift in re.findall(r"(MLP_\w+) = (-?\w+)(?: << (\d+))?", DECLARATIONS):
        body.append(f"integer, parameter :: {name} = {int(number, 0) << int(shift or 0)}")
    body.append("")
    for name in HANDLES:
        if name not in HAND_WRITTEN:
            body += procedure("type", f"type :: {name}", ["type(c_ptr) :: handle = c_null_ptr"])
    return procedure("module", "module mlp_f_constants", body)


def interfaces(library: str, text: str) -> list[str]:
    bodies = [line for function in functions(text) for line in raw_interface(function)]
    body = ["use, intrinsic :: iso_c_binding", "implicit none", ""]
    body += procedure("interface", "interface", bodies)
    return procedure("module", f"module {library}_c", body)


def calls(library: str, text: str) -> list[str]:
    forms = {}
    for function in functions(text):
        # An _ex or _f form follows the plain one in its header, and takes its place here.
        name = re.sub("_(ex|f)$", "", function.result.name)
        if name not in HAND_WRITTEN and (form := fortran_form(name, function)):
            forms[name] = form
    head = ["use mlp_f_support", f"use {library}_c", "implicit none", "private"]
    head += [f"public :: {name}" for name in forms]
    body = [line for form in forms.values() for line in ["", *form]]
    return [f"module {library}_f_calls", *indent(head), "", "contains", *indent(body), "end module"]


def source(lines: list[str]) -> str:
    text = "! Written by generate.py from the C headers. Do not edit.\n"
    for line in lines:
        margin = " " * (len(line) - len(line.lstrip()) + 4)
        parts = textwrap.wrap(line, 98, subsequent_indent=margin, break_on_hyphens=False)
        text += " &\n".join(parts) + "\n"
    return text


def main() -> None:
    files = {"constants.f90": constants()}
    for library, header in LIBRARIES.items():
        files[f"{library}_c.f90"] = interfaces(library, library_text(header))
        files[f"{library}_calls.f90"] = calls(library, library_text(header))
    for name, lines in files.items():
        path, text = HERE / "generated" / name, source(lines)
        if not path.exists() or path.read_text() != text:
            if "--check" in sys.argv:
                sys.exit(f"{path} is stale: run {__file__}")
            path.write_text(text)


if __name__ == "__main__":
    main()
