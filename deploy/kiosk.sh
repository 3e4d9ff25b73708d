#!/bin/sh
# Shows the projector's page, once there is one: Chromium would stay on its error page.
site=http://localhost:8052
until curl --silent --fail --output /dev/null "$site/api/health"; do sleep 1; done
exec chromium "$site/projector" --kiosk --incognito --noerrdialogs --no-first-run --password-store=basic \
  --autoplay-policy=no-user-gesture-required
