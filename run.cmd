@echo off
rem Finds a Python on Windows for installer.py, which lists the commands.
rem Every path stays in quotes and none goes through CALL, so that any folder's name works.
rem There is no CD, which a network share would refuse.
setlocal EnableExtensions DisableDelayedExpansion
set "installer=%~dp0installer.py"
set "code=2"
if not exist "%installer%" goto unpack
if /i "%PROCESSOR_ARCHITECTURE%"=="ARM64" goto arm
if /i "%PROCESSOR_ARCHITEW6432%"=="ARM64" goto arm

rem Asking py for a version must not install it.
set "PYTHON_MANAGER_AUTOMATIC_INSTALL=false"
set "PYLAUNCHER_ALLOW_INSTALL="
set "found="
if defined PYTHON goto chosen

set "candidate=python.exe"
call :try
set "candidate=py.exe"
call :try
for %%V in (14 13 12 11) do call :try_version %%V
if defined found goto run
>&2 echo Upstander needs a 64-bit Python from 3.11 to 3.14, and found none that works.
>&2 echo Get Python 3.14's "Windows installer (64-bit)" from https://www.python.org/downloads/windows/
>&2 echo Open it, untick "Use admin privileges" and click "Install Now". Then start Upstander again.
goto finish

:chosen
set candidate="%PYTHON:"=%"
call :try
if defined found goto run
>&2 echo Upstander needs a 64-bit Python from 3.11 to 3.14. PYTHON is set to %candidate%, which isn't one.
goto finish

:unpack
>&2 echo This file only works inside Upstander's folder, beside installer.py.
>&2 echo If you opened it inside a ZIP file, right-click the ZIP file and choose "Extract All" first.
goto finish

:arm
>&2 echo Upstander can't run on Windows on Arm, because the PyTorch that it installs isn't made for it.
>&2 echo It needs a computer with an Intel or AMD processor.
goto finish

:run
%found% "%installer%" %*
set "code=%errorlevel%"

:finish
rem A double click gives no arguments, and its window would close before an error could be read.
if not "%code%"=="0" if "%~1"=="" pause
exit /b %code%

:try_version
set "candidate=py.exe -3.%1"
call :try
set "candidate=python3.%1.exe"
call :try
set candidate="%LOCALAPPDATA%\Programs\Python\Python3%1\python.exe"
call :try
set candidate="%ProgramFiles%\Python3%1\python.exe"
call :try
exit /b

:try
rem Being there is not enough, since python.exe may be the Store's stand-in, which only fails.
if defined found exit /b
%candidate% "%installer%" --usable <nul >nul 2>&1
if "%errorlevel%"=="0" set found=%candidate%
exit /b
