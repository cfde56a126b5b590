#pragma once

#include "app/agent/inside.h"
