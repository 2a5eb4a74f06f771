"""The figures that the papers report."""

PASSIVE = {
    "Replay-Attack": ["0.0", "0.0", "0.0"],
    "Replay-Mobile": ["0.0", "0.0", "0.0"],
    "ROSE-Youtu": ["1.47", "0.94", "0.81"],
    "SiW-Mv2": ["6.11", "5.65", "5.78"],
    "OULU-NPU (ACER)": ["1.25", "0.42", "0.35"],
}

COOPERATIVE_COLUMNS = "screen, print, mask, dynamic video, static video"
COOPERATIVE = {
    "Raw flow": ".992 .990 .953 .668 .958",
    "Magnitude": ".991 .991 .955 .670 .961",
    "Clipped magnitude": ".994 .993 .965 .784 .965",
    "Random frame": ".998 .997 .972 .666 .972",
    "Random frame and multi-resolution": ".998 .996 .972 .675 .972",
    "Flow and RGB, stacked": ".996 .994 .985 .991 .998",
    "Flow and RGB, dual": ".999 1.000 .993 .994 .999",
    "Perspective, without stabilisation": "1.000 1.000 .994 .996 .999",
    "Proposed method": "1.000 1.000 .994 .996 .999",
    "Low blur": ".997 .996 .992 .989 .999",
    "Medium blur": ".990 .981 .939 .966 .984",
    "High blur": ".937 .883 .833 .846 .857",
    "Single shot": ".983 .963 .970 .991 .985",
    "Stabilised average": ".999 .980 .922 1.000 1.000",
    "Rank pooling and flow": ".993 .982 .904 .921 .976",
}
