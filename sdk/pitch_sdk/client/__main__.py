"""`python -m pitch_sdk.client FILE|FOLDER|module:Class [CLASS [SETTING=VALUE...]]`"""

import gc
import sys

if __name__ == "__main__":
    gc.disable()  # loading gRPC makes many objects and no garbage
    from pitch_sdk.client.program import run

    gc.freeze()
    gc.enable()
    run(*sys.argv[1:])
