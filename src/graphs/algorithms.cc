#include "graphs/algorithms.h"
