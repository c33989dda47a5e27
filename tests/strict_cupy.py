"""A stand-in for CuPy that computes with NumPy, and refuses what a GPU would get wrong.

It offers only calls that CuPy has, with only the arguments that CuPy takes. It refuses to mix
host and device arrays, and to convert implicitly. Where CuPy is silently slow or wrong (host
indices, indices out of range, boolean masks), it refuses too. ``counts`` holds the launches,
transfers and waits. A capturing stream notes kernels down without running them, as CUDA's does.
"""

import operator
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np

counts = Counter()
_state = SimpleNamespace(recording=None, fusing=False)


def _count(*kinds):
    if _state.recording is not None:
        raise RuntimeError(f"{kinds} while a stream is capturing")
    counts.update(kinds)


def _run(kernel):
    """Launch it or, while a stream is capturing, only note it down."""
    if _state.fusing:
        return kernel()
    if _state.recording is not None:
        return _state.recording.append(kernel)
    counts["launches"] += 1
    kernel()


def _launch(function, *operands):
    """A kernel that makes a new array."""
    operands = list(map(_operand, operands))
    if _state.recording is None or _state.fusing:
        counts["launches"] += not _state.fusing
        return ndarray(function(*operands))
    with np.errstate(all="ignore"):
        result = np.zeros_like(function(*operands), order="C")
    _run(lambda: np.copyto(result, function(*operands)))
    return ndarray(result)


class Stream:
    def __init__(self, non_blocking=False):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def is_capturing(self):
        return _state.recording is not None

    def begin_capture(self):
        _state.recording = []

    def end_capture(self):
        kernels, _state.recording = _state.recording, None

        def launch():
            counts.update(launches=1, replayed=len(kernels))
            for kernel in kernels:
                kernel()

        return SimpleNamespace(launch=launch)


cuda = SimpleNamespace(
    runtime=SimpleNamespace(getDeviceCount=lambda: 1),
    Stream=Stream,
    get_current_stream=Stream,
    MemoryPool=lambda: SimpleNamespace(malloc=None),
    using_allocator=nullcontext,
)


def fuse(function):
    def call(*arrays):
        def compute(*data):
            _state.fusing = True
            try:
                return np.stack([y._data for y in function(*map(ndarray, data))])
            finally:
                _state.fusing = False

        return tuple(_launch(compute, *arrays))

    return call


def ElementwiseKernel(inputs, outputs, code, name):
    """Only the product, whose sizes and strides are used as its C code uses them."""

    def product(a, b, n, K, M, da, db, y):
        assert a._data.flags.c_contiguous and b._data.flags.c_contiguous

        def kernel():
            left, right = a._data.ravel(), b._data.ravel()
            for g, out in enumerate(y._data.reshape(-1, n, M)):
                rows, columns = left[g * da :][: n * K], right[g * db :][: K * M]
                out[:] = rows.reshape(n, K) @ columns.reshape(K, M)

        _run(kernel)
        return y

    return {"rlstm_product": product}[name]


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
        return key._data
    if key is None or key is ... or isinstance(key, int | slice):
        return key
    raise TypeError(f"an index of {type(key)} would be uploaded at every use")


def _method(name):
    return lambda self, *args, **options: _launch(
        lambda a: getattr(a, name)(*args, **options), self
    )


class ndarray:
    __array_ufunc__ = None  # NumPy's functions do not take it.
    __hash__ = None

    def __init__(self, data):
        self._data = np.asarray(data)

    shape = property(lambda self: self._data.shape)
    dtype = property(lambda self: self._data.dtype)
    ndim = property(lambda self: self._data.ndim)
    size = property(lambda self: self._data.size)
    T = property(lambda self: ndarray(self._data.T))
    copy, astype, sum, max, all = map(_method, ["copy", "astype", "sum", "max", "all"])

    def __array__(self, *args, **kwargs):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def __len__(self):
        return len(self._data)

    def __iter__(self):
        return map(ndarray, self._data)

    def __getitem__(self, key):
        return self._view_or_copy(operator.itemgetter(_index(key)))

    def __setitem__(self, key, value):
        key, value = _index(key), _operand(value)
        _run(lambda: self._data.__setitem__(key, value))

    def __float__(self):
        _count("waits")
        return float(self._data)

    def __bool__(self):
        _count("waits")
        return bool(self._data)

    def __abs__(self):
        return _launch(abs, self)

    def __neg__(self):
        return _launch(operator.neg, self)

    def _view_or_copy(self, function):
        result = function(self._data)
        is_view = np.may_share_memory(result, self._data) or not result.size
        return ndarray(result) if is_view else _launch(function, self)

    def reshape(self, *shape):
        return self._view_or_copy(lambda a: a.reshape(*shape))

    def swapaxes(self, a, b):
        return ndarray(self._data.swapaxes(a, b))

    def take(self, indices, axis):
        indices = _index(indices)
        return _launch(lambda a: a.take(indices, axis), self)

    def dot(self, other):
        return self @ other


def _add_operator(name):
    function = getattr(operator, name)

    def launch(a, b):
        if name == "matmul" and _state.recording is not None:
            raise NotImplementedError("calling cuBLAS API during stream capture")
        return _launch(function, a, b)

    def in_place(self, other):
        other = _operand(other)
        _run(lambda: getattr(operator, f"i{name}")(self._data, other))
        return self

    setattr(ndarray, f"__{name}__", launch)
    setattr(ndarray, f"__r{name}__", lambda a, b: launch(b, a))
    setattr(ndarray, f"__i{name}__", in_place)


for _name in "add", "sub", "mul", "truediv", "matmul", "gt", "lt", "eq":
    _add_operator(_name)


def _ufunc(function):
    def call(*operands, out=None):
        if out is None:
            return _launch(function, *operands)
        _run(lambda: function(*map(_operand, operands), out=out._data))
        return out

    return call


def _add_at(array, indices, values):
    _run(lambda: np.add.at(array._data, _index(indices), _operand(values)))


add, multiply, maximum = _ufunc(np.add), _ufunc(np.multiply), _ufunc(np.maximum)
tanh, exp, log, sqrt = _ufunc(np.tanh), _ufunc(np.exp), _ufunc(np.log), _ufunc(np.sqrt)
sign, isfinite = _ufunc(np.sign), _ufunc(np.isfinite)
add.at = _add_at


def asarray(array):
    if isinstance(array, ndarray):
        return array
    _count("transfers")
    return ndarray(np.array(array))


def asnumpy(array):
    _count("transfers", "waits")
    return array._data.copy()


def empty(shape, dtype):
    return ndarray(np.full(shape, np.nan, dtype))  # Reading what was never written will show.


def empty_like(array):
    return empty(array._data.shape, array.dtype)


def zeros(shape, dtype):
    return _launch(lambda: np.zeros(shape, dtype))


def zeros_like(array):
    return zeros(array._data.shape, array.dtype)


def ones(shape, dtype):
    return _launch(lambda: np.ones(shape, dtype))


def arange(stop):
    return _launch(lambda: np.arange(stop))


def ascontiguousarray(array):
    return array if array._data.flags.c_contiguous else array.copy()


def concatenate(arrays, axis=0):
    if len(arrays) > 8:
        _count("transfers")  # a table of their addresses
    return _launch(lambda *parts: np.concatenate(parts, axis), *arrays)


def stack(arrays):
    return _launch(lambda *parts: np.stack(parts), *arrays)
