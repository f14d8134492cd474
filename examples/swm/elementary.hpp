#pragma once

// The C library's versions differ in their last bits between releases and processors. These use only
// arithmetic, so that a stored reference's checksums hold on another machine.
namespace swm {

double sine(long double radians);
double cosine(long double radians);
double exponential(double power);

}  // namespace swm
