"""The HUD: a card above all windows, a tray icon and native notifications, in a process of their own."""
