#include "chain/examples/supervision.h"
