#pragma once

namespace ensign {

/// What a consistency test found. All but `inconsistent` pass.
enum class Finding { identical, consistent, within_yardstick, inconsistent };

}  // namespace ensign
