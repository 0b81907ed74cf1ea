"""The house bots for RBC, weakest first: random, grabber, raider, sentry and tracker."""
