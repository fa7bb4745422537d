"""The oracle: is this tree right, and if not, where and on what table does it go wrong?"""
