"""Arithmetic on 3-vectors and unit quaternions (w, x, y, z), where NumPy would cost more."""

from harness_adapter import Vector


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def negate(a: Vector) -> Vector:
    return (-a[0], -a[1], -a[2])


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def compose(p: Vector, q: Vector) -> Vector:
    (a, b, c, d), (w, x, y, z) = p, q
    return (
        a * w - b * x - c * y - d * z,
        a * x + b * w + c * z - d * y,
        a * y - b * z + c * w + d * x,
        a * z + b * y - c * x + d * w,
    )


def inverse(quaternion: Vector) -> Vector:
    w, x, y, z = quaternion
    return (w, -x, -y, -z)


def rotate(quaternion: Vector, vector: Vector) -> Vector:
    (w, x, y, z), (a, b, c) = quaternion, vector
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return (a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i)
