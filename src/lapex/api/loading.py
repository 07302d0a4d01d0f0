"""Opens a saved model."""

from contextlib import suppress

from torch import nn

from lapex import records
from lapex.api.arguments import Device, usable_device
from lapex.api.model import Model
from lapex.api.table_model import TableModel
from lapex.api.torch_model import TorchModel
from lapex.support.errors import LapexError
from lapex.support.registry import METHODS


def load(
    path: records.PathLike, *, module: nn.Module | None = None, device: Device | None = None
) -> Model:
    """Open a file that `Model.save` wrote.

    A model from `from_torch` needs a `module` of the same architecture. The weights come from the
    file, and `module` is left as it is. If the file was saved without weights, they are the
    module's. The device is that module's by default, or else the CPU.
    """
    record = records.read(path)
    if record.kind == TorchModel._kind:
        if module is None:
            raise LapexError(f"{path} came from `from_torch`. Pass the network as `module=`.")
        return TorchModel._opened(record, module, device)
    if record.kind == records.FAILURE:
        raise LapexError(
            f"{path} holds no model, because the fit failed. {record.header['reason']}"
        )
    if record.kind != TableModel._kind:
        raise LapexError(f"{path} holds a record of kind '{record.kind}', not 'model'.")
    if module is not None:
        raise LapexError(f"{path} came from `lapex.fit`, so it takes no `module=`.")
    if (method := record.header["method"]) in METHODS:
        model = TableModel(record.header, usable_device(device or "cpu"))
        with suppress(KeyError):  # a plug-in of the same name saved other state
            model.__setstate__(record.arrays)
            return model
    raise LapexError(f"{path} needs the method '{method}'. Import the file that registers it.")
