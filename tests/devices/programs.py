"""Seeded random WGSL. Its floats stay small whole numbers or halves, so every device must give the same bits."""

import random
import re

INVOCATIONS, RESULTS = 128, 4
_HEAD = f"""
struct Pair {{ count: u32, point: vec2f, sign: i32 }}
@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage> pairs: array<Pair>;
@group(0) @binding(2) var<storage, read_write> results: array<u32>;
const WORDS = {INVOCATIONS}u;
"""


class Program(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.functions, self.count, self.calls = [], 0, 0

    def text(self):
        helpers = [self.function() for _ in range(3)]
        names = {"u32": ["id", "group.x", "group.y", "local.y"], "i32": [], "f32": []}
        variables = {"u32": ["a", "b"], "i32": ["c"], "f32": ["d.x", "d.y"]}
        names = {kind: names[kind] + variables[kind] for kind in names}
        body = "".join(f"{{ {self.block(names, variables, 2, False, None)} }}" for _ in range(4))
        for name, _ in self.functions:
            body += f"c += i32({name}({self.choice(names['u32'])}, {self.choice(names['u32'])}));"
        return f"""{_HEAD}{"".join(helpers)}
@compute @workgroup_size(16, 2)
fn main(@builtin(global_invocation_id) at: vec3u, @builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_id) local: vec3u) {{
    let id = at.y * 32u + at.x;
    var a = words[id]; var b = group.x; var c = 3; var d = vec2f(1.0, 2.0);
    {body}
    results[id] = a; results[WORDS + id] = b; results[2u * WORDS + (id ^ 5u)] = u32(c);
    results[3u * WORDS + id] = u32(i32(8.0 * d.x + 512.0 * d.y));
}}"""

    def fresh(self):
        self.count += 1
        return f"n{self.count}"

    def function(self):
        name, kind = self.fresh(), self.choice(["u32", "i32", "f32"])
        names = {"u32": ["x", "y", "own.count"], "i32": ["own.sign"], "f32": ["own.point.y"]}
        variables = {"u32": ["own.count"], "i32": ["own.sign"], "f32": ["own.point.y"]}
        body = self.block(names, variables, 2, False, kind)
        text = f"""fn {name}(x: u32, y: u32) -> {kind} {{
    var own = pairs[y % 8u];
    {body}
    return {self.value(kind, names, 2)};\n}}\n"""
        self.functions.append((name, kind))
        return text

    def block(self, names, variables, depth, in_loop, returns):
        names, variables = ({kind: list(own) for kind, own in each.items()} for each in (names, variables))
        return "\n".join(
            self.statement(names, variables, depth, in_loop, returns) for _ in range(self.randint(2, 4))
        )

    def statement(self, names, variables, depth, in_loop, returns):
        kind, test = self.choice(list(names)), self.test(names, 1)

        def inner(names=names, in_loop=in_loop):
            return f"{{ {self.block(names, variables, depth - 1, in_loop, returns)} }}"

        exits = ["break;", "continue;"] * in_loop + (
            [f"return {self.value(returns, names, 1)};"] if returns else []
        )
        match self.choice(
            ["assign", "assign", "declare", "exit", *["if", "if", "for", "switch"] * (depth > 0)]
        ):
            case "declare":
                name, word, value = self.fresh(), self.choice(["let", "var"]), self.value(kind, names, 2)
                names[kind].append(name)
                variables[kind] += [name] * (word == "var")
                return f"{word} {name} = {value};"
            case "exit" if exits:
                return f"if {test} {{ {self.choice(exits)} }}"
            case "if":
                return f"if {test} {inner()}" + (f" else {inner()}" if self.random() < 0.5 else "")
            case "for":
                name, end = self.fresh(), self.value("u32", names, 1)
                body = inner(names | {"u32": [*names["u32"], name]}, True)
                return f"for (var {name} = 0u; {name} < ({end} & 3u) + 1u && {name} < 4u; {name}++) {body}"
            case "switch":
                cases = (
                    f"{label}: {inner(in_loop=False)}" for label in ("case 0u, 2u", "default", "case 1u")
                )
                return f"switch {self.value('u32', names, 1)} & 3u {{ {' '.join(cases)} }}"
        sign = "=" if kind == "f32" else self.choice(["=", "+=", "^=", "-="])
        return f"{self.choice(variables[kind])} {sign} {self.value(kind, names, 2)};"

    def test(self, names, depth):
        kind = self.choice(["u32", "u32", "i32", "f32"])
        a, b = (self.value(kind, names, 1) + " % 7u" * (kind == "u32") for _ in "ab")
        test = f"(({a}) {self.choice(['<', '>', '<=', '>=', '==', '!='])} ({b}))"
        if depth and self.random() < 0.3:
            return f"({test} {self.choice(['&&', '||'])} !{self.test(names, 0)})"
        return test

    def value(self, kind, names, depth):
        """Each has a variable in it, so that none is a constant expression, for which overflow is an error."""
        if not depth:
            own = self.choice([each for each in names if names[each]])
            name = self.choice(names[kind] or names[own])
            return name if names[kind] else self.converted(name, own, kind)
        a, b, word = (self.value(each, names, depth - 1) for each in (kind, kind, "u32"))
        other = self.choice([each for each in names if each != kind])
        choices = [
            *(a, f"min({a}, {b})", f"max({a}, {b})", f"select({a}, {b}, {word} % 3u == 1u)"),
            *(f"{name}({word}, {self.choice(names['u32'])})" for name, own in self.functions if own == kind),
            self.converted(self.value(other, names, depth - 1), other, kind),
        ]
        if kind == "f32":
            vector = f"(vec3({a}, {b}, 2.0).zxy * vec3f(0.5, 1.0, -1.0))"
            choices += f"abs({a})", f"-({a})", f"floor({a})", f"pairs[{word} % 8u].point.x", f"sign({a})"
            choices += (
                f"clamp(round({each}), -20.0, 20.0)" for each in (f"dot({vector}, vec3f({b}))", f"{a} * {b}")
            )
        else:
            choices += (f"({a} {sign} {b})" for sign in "+-*&|^")
            choices += f"({a} << ({word} & 31u))", f"({a} >> ({word} & 31u))", f"(~{a})", f"countOneBits({a})"
            choices += (f"(({a} & 0xffff) {sign} (({b} & 15) + 1))" for sign in "/%")
        if kind == "u32":
            choices += f"words[{a} % WORDS]", f"({a} + {self.randint(0, 9)}u)", f"countLeadingZeros({a})"
            choices += [f"dot(vec2u(words[{a} % 99u], words[{a} % 99u + 1u]), vec2u(3u, 5u))"]
        chosen = self.choice(choices)
        # Every call is inlined, so too many would make a program that takes minutes to compile.
        self.calls += (calls := bool(re.match(r"n\d+\(", chosen)))
        return self.value(kind, names, 0) if calls and self.calls > 3 * len(self.functions) else chosen

    def converted(self, value, own, kind):
        if own == "f32":
            return f"{kind}(i32({value}))"
        return f"f32({value} & 15)" if kind == "f32" else f"bitcast<{kind}>({value})"
