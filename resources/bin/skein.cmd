@echo off
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Skein.exe" "%~dp0..\app\out\main\cli.js" %*
