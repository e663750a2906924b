"""WGSL text to a syntax tree."""

from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from compositor.devices.frontend.source import CompileError, File

Syntax = Tree[Token]

_GRAMMAR = r"""
start: (struct | const ";" | buffer | function)*
struct: "struct" NAME "{" (typed ","?)+ "}"
const: "const" NAME [":" type] "=" expression
buffer: attributes "var" "<" NAME ["," NAME] ">" typed ";"
function: attributes "fn" NAME "(" parameters ")" ["->" type] block
parameters: (parameter ","?)*
parameter: attributes typed
attributes: attribute*
attribute: "@" NAME ("(" (expression ","?)+ ")")?
typed: NAME ":" type
type: NAME ("<" type ["," NAME] ">")?

block: "{" statement* "}"
?statement: simple ";" | block | branch
    | "switch" expression "{" case+ "}" -> switch
    | "for" "(" [simple] ";" [expression] ";" [simple] ")" block -> counted
    | RETURN [expression] ";" -> leave
    | (BREAK | CONTINUE) ";" -> jump
branch: "if" expression block ["else" (block | branch)]
case: ("default" | "case" expression ("," expression)*) ":"? block
?simple: (LET | VAR) NAME [":" type] ["=" expression] -> declare
    | postfix ASSIGN expression -> assign
    | postfix STEP -> assign
    | "_" "=" expression -> evaluate
    | call -> evaluate

!?expression: conjunction | expression "||" conjunction -> binary
!?conjunction: bitwise | conjunction "&&" bitwise -> binary
!?bitwise: relation | bitwise ("&" | "|" | "^") relation -> binary
!?relation: shift | shift ("<" | ">" | "<=" | ">=" | "==" | "!=") shift -> binary
!?shift: sum | sum ("<<" | ">>") sum -> binary
!?sum: product | sum ("+" | "-") product -> binary
!?product: prefix | product ("*" | "/" | "%") prefix -> binary
!?prefix: postfix | ("-" | "!" | "~") prefix -> unary
?postfix: NUMBER -> number | NAME -> name | "(" expression ")" | call
    | "bitcast" "<" type ">" "(" expression ")" -> bitcast
    | postfix "." NAME -> member
    | postfix "[" expression "]" -> index
call: NAME "(" (expression ("," expression)* ","?)? ")"

RETURN: "return"
BREAK: "break"
CONTINUE: "continue"
LET: "let"
VAR: "var"
ASSIGN.2: /([-+*\/%&|^]|<<|>>)?=(?!=)/
STEP: "++" | "--"
NUMBER: /0x[0-9a-fA-F]+[iu]?|\d+(\.\d*)?(e[-+]?\d+)?[iuf]?/
NAME: /[A-Za-z]\w*/
%ignore /\s+|\/\/[^\n]*/
"""


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


@cache
def parse(file: File) -> Syntax:
    try:
        return _parser().parse(file.text)
    except UnexpectedInput as error:
        near = file.text.splitlines()[error.line - 1].strip()
        raise CompileError(file.name, error.line, f"this is outside the subset of WGSL: {near}") from None


def line_of(syntax: Syntax) -> int:
    return next((token.line or 0 for token in syntax.scan_values(lambda each: isinstance(each, Token))), 0)
