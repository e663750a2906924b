"""Compiles WGSL compute shaders for the CPU, so that a row of invocations becomes the lanes of a vector.

    parse → resolve (names and types) → uniformity (what varies) → lower (to vectors) → native (LLVM)

It knows the language, and nothing of our shaders. Its subset has scalars, vectors, structs, storage buffers, functions
and structured control flow; anything else is an error with its line. No load or store can leave its buffer.
"""
