"""A stand-in for CuPy that computes with NumPy, and refuses what a GPU would get wrong.

It offers only calls that CuPy has, with only the arguments that CuPy takes. It refuses to mix
host and device arrays, and to convert implicitly. Where CuPy is silently slow or wrong (host
indices, indices out of range, boolean masks), it refuses too. ``counts`` holds the launches,
transfers and waits.
"""

import operator
from collections import Counter
from types import SimpleNamespace

import numpy as np

counts = Counter()
cuda = SimpleNamespace(runtime=SimpleNamespace(getDeviceCount=lambda: 1))


def _operand(value):
    if isinstance(value, ndarray):
        return value._data
    if isinstance(value, int | float | np.number):
        return value
    raise TypeError(f"Unsupported type {type(value)}")


def _index(key):
    if isinstance(key, tuple):
        return tuple(map(_index, key))
    if isinstance(key, ndarray):
        if key.dtype.kind != "i" or (key._data < 0).any():
            raise IndexError("a mask waits for the GPU, and a negative index wraps silently")
        counts["launches"] += 1
        return key._data
    if key is None or key is ... or isinstance(key, int | slice):
        return key
    raise TypeError(f"an index of {type(key)} would be uploaded at every use")


def _launch(result):
    counts["launches"] += 1
    return ndarray(result)


class ndarray:
    __array_ufunc__ = None  # NumPy's functions do not take it.
    __cuda_array_interface__ = None
    __hash__ = None

    def __init__(self, data):
        self._data = np.asarray(data)

    shape = property(lambda self: self._data.shape)
    dtype = property(lambda self: self._data.dtype)
    ndim = property(lambda self: self._data.ndim)
    size = property(lambda self: self._data.size)
    T = property(lambda self: ndarray(self._data.T))

    def __array__(self, *args, **kwargs):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __len__(self):
        return len(self._data)

    def __iter__(self):
        return map(ndarray, self._data)

    def __getitem__(self, key):
        return ndarray(self._data[_index(key)])

    def __setitem__(self, key, value):
        counts["launches"] += 1
        self._data[_index(key)] = _operand(value)

    def __float__(self):
        counts["waits"] += 1
        return float(self._data)

    def __bool__(self):
        counts["waits"] += 1
        return bool(self._data)

    def __abs__(self):
        return _launch(abs(self._data))

    def reshape(self, *shape):
        return ndarray(self._data.reshape(*shape))

    def swapaxes(self, a, b):
        return ndarray(self._data.swapaxes(a, b))

    def copy(self):
        return _launch(self._data.copy())

    def astype(self, dtype):
        return _launch(self._data.astype(dtype))

    def take(self, indices, axis):
        return ndarray(self._data.take(_index(indices), axis))

    def dot(self, other):
        return _launch(self._data.dot(_operand(other)))

    def sum(self, axis=None, keepdims=False):
        return _launch(self._data.sum(axis, keepdims=keepdims))

    def max(self, axis=None, keepdims=False):
        return _launch(self._data.max(axis, keepdims=keepdims))

    def all(self):
        return _launch(self._data.all())


def _add_operator(name):
    function = getattr(operator, name)

    def in_place(self, other):
        counts["launches"] += 1
        getattr(operator, f"i{name}")(self._data, _operand(other))
        return self

    setattr(ndarray, f"__{name}__", lambda a, b: _launch(function(a._data, _operand(b))))
    setattr(ndarray, f"__r{name}__", lambda a, b: _launch(function(_operand(b), a._data)))
    setattr(ndarray, f"__i{name}__", in_place)


for _name in "add", "sub", "mul", "truediv", "matmul", "gt", "eq":
    _add_operator(_name)


def _ufunc(function):
    def call(*operands, out=None):
        return _launch(function(*map(_operand, operands), out=None if out is None else out._data))

    return call


def _add_at(array, indices, values):
    np.add.at(array._data, _index(indices), _operand(values))


add, multiply, maximum = _ufunc(np.add), _ufunc(np.multiply), _ufunc(np.maximum)
tanh, exp, log, sqrt = _ufunc(np.tanh), _ufunc(np.exp), _ufunc(np.log), _ufunc(np.sqrt)
sign, isfinite = _ufunc(np.sign), _ufunc(np.isfinite)
add.at = _add_at


def asarray(array):
    if isinstance(array, ndarray):
        return array
    counts["transfers"] += 1
    return ndarray(np.array(array))


def asnumpy(array):
    counts.update(["transfers", "waits"])
    return array._data.copy()


def empty(shape, dtype):
    return ndarray(np.full(shape, np.nan, dtype))  # Reading what was never written will show.


def empty_like(array):
    return empty(array._data.shape, array.dtype)


def zeros(shape, dtype):
    return _launch(np.zeros(shape, dtype))


def zeros_like(array):
    return zeros(array._data.shape, array.dtype)


def ones(shape, dtype):
    return _launch(np.ones(shape, dtype))


def arange(stop):
    return _launch(np.arange(stop))


def ascontiguousarray(array):
    return _launch(np.ascontiguousarray(array._data))


def concatenate(arrays, axis=0):
    return _launch(np.concatenate([array._data for array in arrays], axis))


def stack(arrays):
    return _launch(np.stack([array._data for array in arrays]))
