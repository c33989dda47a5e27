"""The network and its training mathematics, all by hand. Read ``reference.py`` first.

Equation numbers are those of Kleenankandy and Abdul Nazeer (2020). A forward function returns
``(output, backprop)``. Given the loss's gradient ``dy`` at the output, ``backprop`` adds to the
gradients of the parameters and returns those of the inputs. Vectors are rows. Dimensions:

    B  sentences or pairs in a batch    n  width of an input x     l  known relations
    N  nodes    E  edges    V  inputs   d  memory size             K  classes
"""
