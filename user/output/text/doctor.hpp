#pragma once

#include "domain/doctor_report.hpp"

namespace ts {

std::string doctor_text(const DoctorReport& report);

} // namespace ts
