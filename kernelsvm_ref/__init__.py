"""The course's reference library: kernels, feature maps, Mercer's test and a kernel SVM.

Importing it loads NumPy alone. The larger libraries load with the first name that needs them.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kernelsvm_ref.svm import KernelSVM

__all__ = ["KernelSVM"]


def __getattr__(name: str) -> type:
    if name == "KernelSVM":
        from kernelsvm_ref.svm import KernelSVM

        return KernelSVM
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
