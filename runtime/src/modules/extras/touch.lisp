;;; ACT-Touch: taps, swipes, pinches and rotations on a touch screen, as movement styles.
;;;
;;; The device knows where each finger is, in pixels, and which are down. A gesture is planned from how the hand will
;;; be after those that were prepared before it.

(defstruct (touch-screen (:conc-name %touch-))
  settings device
  hands     ; for each hand that is on it, (HAND (FINGER X Y DOWN)...)
  planned)  ; the same, once the prepared gestures are over

(defparameter %*fingers* '(index middle ring pinkie thumb))

(defun %touch () (get-module :touch-interface))
(defun %touch-setting (name) (getf (%touch-settings (%touch)) name))
(defun %inches (name) (* (%touch-setting name) (get-parameter-value :pixels-per-inch)))
(defun %present-finger (hand finger) (cdr (assoc finger (cdr (assoc hand (%touch-hands (%touch)))))))
(defun %planned-hand (hand) (cdr (assoc hand (%touch-planned (%touch)))))
(defun %planned-point (hand finger) (subseq (assoc finger (%planned-hand hand)) 1 3))
(defun %planned-down (hand finger) (fourth (assoc finger (%planned-hand hand))))
(defun %moved (point distance direction) (coerce (polar-move-xy point (vector distance direction)) 'list))

;;; The device

(defun %touch-window (device)
  (let ((details (third device))) (and (stringp (car details)) details)))

(defun %starting-hand (hand)
  (let* ((device (%touch-device (%touch)))
         (window (%touch-window device))
         (left (eq hand 'left))
         (step (round (%inches :finger-spacing)))
         (out (if left (- step) step)))
    (destructuring-bind (x y)
        (cond (window (destructuring-bind (x y width height) (%window-frame window)
                        (list (if left x (+ x width)) (+ y (round height 2)))))
              ((third device) (nth (if left 0 1) (third device)))
              (t (%touch-setting (if left :left-start :right-start))))
      (cons hand (loop for finger in %*fingers*
                       for across in '(0 1 2 3 -1)
                       collect (list finger (+ x (* across out)) (if (eq finger 'thumb) (+ y step step) y) nil))))))

(defun %put-hand (hand hands)
  (cons (%starting-hand hand) (remove hand hands :key #'car)))

(defun %touch-install (device)
  (if (%touch-device (%touch))
      (progn (print-warning "a model has one touch screen at a time; remove the other first") nil)
      (setf (%touch-device (%touch)) device)))

(defun %touch-remove (device)
  (setf (%touch-device (%touch)) nil)
  t)

(defun %touch-arrive (device hand)
  (setf (%touch-hands (%touch)) (%put-hand hand (%touch-hands (%touch)))))

(defun %touch-leave (device hand)
  (setf (%touch-hands (%touch)) (remove hand (%touch-hands (%touch)) :key #'car)))

(defun %touch-signal (name &rest arguments)
  (schedule-event-now name :module :touch-interface :maintenance t :output 'high :params (cons (current-model) arguments)))

(defun %touch-notify (device notice)
  (if (consp (car notice))
      (%touch-report device notice)
      (destructuring-bind (what hand &optional finger x y) notice
        (let ((state (%present-finger hand finger)))
          (case what
            (any-finger-down (some (lambda (finger) (third (%present-finger hand finger))) %*fingers*))
            (finger-position (and state (subseq state 0 2)))
            (finger-down (third state))
            (set-finger-position (when state (setf (first state) x (second state) y)))
            ((set-finger-down set-finger-up) (when state (setf (third state) (eq what 'set-finger-down))))
            (t (print-warning "the touch screen does not understand ~s" notice)))))))

(defun %touch-report (device notice)
  (flet ((all (name) (cdr (assoc name notice)))
         (one (name) (second (assoc name notice))))
    (let* ((style (one 'style)) (hand (one 'hand)) (finger (one 'finger))
           (point (butlast (%present-finger hand finger)))
           (details (case style
                      ((tap tap-hold tap-release) (cons finger point))
                      (move-hand-touch (all 'loc))
                      (swipe (list finger (one 'distance) (one 'direction) (one 'count) (one 'speed)))
                      (index-thumb (list finger (one 'distance) (one 'direction)))
                      (pinch (cons finger (all 'range)))
                      (rotate (list finger (one 'direction))))))
      (if details
          (apply #'%touch-signal (format nil "touch-~(~a~)" (if (eq style 'move-hand-touch) 'point style)) hand details)
          (print-warning "a touch screen takes no `~(~a~)`; use `tap`" style))
      (when (and (eq style 'tap) (%touch-window device))
        (%click-screen (first point) (second point) finger)))))

(dolist (name '("point" "tap" "tap-hold" "tap-release" "swipe" "index-thumb" "pinch" "rotate"))
  (add-act-r-command (format nil "touch-~a" name) nil "Signals a gesture on a touch screen, for monitors."))

(loop for (name function) on '("touch-install" %touch-install "touch-remove" %touch-remove "touch-notify" %touch-notify
                               "touch-arrive" %touch-arrive "touch-leave" %touch-leave)
        by #'cddr
      do (add-act-r-command name function "Part of the touch screen."))

(define-device "touch" "touch-install" "touch-remove" "touch-notify" "touch-arrive" "touch-leave")

(defun start-hand-at-touch (&optional (hand 'right))
  (let ((hand (string->name hand)))
    (unless (%touch-device (%touch)) (install-device '("motor" "touch")))
    (set-hand-location-fct hand '(6 9) (%touch-device (%touch)))
    (setf (%touch-planned (%touch)) (%put-hand hand (%touch-planned (%touch))))
    t))

(add-act-r-command "start-hand-at-touch" 'start-hand-at-touch "Puts a hand on the touch screen. Params: {hand}.")

(defun %is-on-touch (hand)
  (and (member hand '(left right)) (equal (second (second (%hand-pose hand nil))) "touch")))

(defun hand-to-touch (module &key (hand 'right) request-spec)
  (cond ((not (%touch-device (%touch))) (model-warning "no touch screen is installed, so the hand does not move"))
        ((%is-on-touch hand) (model-warning "the ~(~a~) hand is on the touch screen already" hand))
        ((not (check-jam module))
         (let ((move (xy-to-polar (cdar (first (%hand-pose hand nil))) '(6 9))))
           (setf (%touch-planned (%touch)) (%put-hand hand (%touch-planned (%touch))))
           (point-hand module :hand hand :r (vr move) :theta (vtheta move) :twidth 4 :device (%touch-device (%touch))
                              :offsets (cdr (nth (if (eq hand 'left) 0 1) (second (%standard-keys)))))))))

;;; Gestures

(defclass %gesture (movement-style)
  ((hand :accessor hand :initarg :hand :initform nil)
   (finger :accessor finger :initarg :finger :initform nil)
   (strokes :accessor %strokes :initform nil)))   ; for each finger that slides, (FINGER REST START END)

(defstyle tap %gesture hand finger)
(defstyle tap-hold %gesture hand finger)
(defstyle tap-release %gesture hand finger)
(defstyle index-thumb %gesture hand finger r theta)
(defstyle swipe %gesture hand finger r theta num-fngrs swipe-speed)
(defstyle pinch %gesture hand finger start-width end-width)
(defstyle rotate %gesture hand finger rotation)

(defclass move-hand-touch (%gesture)
  ((r :accessor r :initarg :r) (theta :accessor theta :initarg :theta)
   (target-width :accessor target-width :initarg :target-width))
  (:default-initargs :style-name :move-hand-touch :feature-slots '(hand r theta)))

(defun %swiped (gesture)
  (let ((fingers (member (finger gesture) %*fingers*)) (count (num-fngrs gesture)))
    (and (typep count `(integer 1 ,(length fingers))) (subseq fingers 0 count))))

(defun %obstacle (gesture)
  ;; Why a gesture cannot be made, if it cannot.
  (let ((hand (hand gesture)) (finger (finger gesture)))
    (cond ((not (%is-on-touch hand)) "the hand is not on a touch screen: call `start-hand-at-touch` or request `hand-to-touch`")
          ((typep gesture 'move-hand-touch) nil)
          ((not (member finger %*fingers*)) "that is no finger")
          ((notevery (lambda (slot) (realp (slot-value gesture slot))) (cddr (feature-slots gesture)))
           "its sizes and angles must be numbers")
          ((typep gesture 'tap-release) (and (not (%planned-down hand finger)) "the finger is up"))
          ((%planned-down hand finger) "the finger is down")
          ((typep gesture '(or pinch rotate)) (and (%planned-down hand 'thumb) "the thumb is down"))
          ((not (typep gesture 'swipe)) nil)
          ((not (%swiped gesture)) "the hand has not that many fingers from that one on")
          ((not (typep (swipe-speed gesture) '(integer 1 5))) "its speed must be from 1 to 5")
          ((some (lambda (finger) (%planned-down hand finger)) (%swiped gesture)) "a finger is down"))))

(defmethod prepare-movement ((module motor-module) (gesture %gesture))
  (let ((obstacle (%obstacle gesture)))
    (if obstacle
        (print-warning "this `~(~a~)` is ignored, because ~a" (type-of gesture) obstacle)
        (call-next-method))))

(defmethod swipe :around ((module pm-module) &rest features &key swipe-speed)
  (apply #'call-next-method module :swipe-speed (or swipe-speed (%touch-setting :swipe-speed)) features))

(defun %missed (point width direction)
  ;; Where a hand lands under `:touch-noise`: it errs less across its path than along it.
  (let* ((scale (* (/ width 4.133) (/ (sqrt 3) pi)))
         (along (act-r-noise scale))
         (across (act-r-noise (* 0.75 scale))))
    (%moved (%moved point along direction) across (+ direction (/ pi 2)))))

(defun move-hand-touch (module &key object loc hand request-spec)
  (let ((gesture (make-instance 'move-hand-touch :hand hand :r 0 :theta 0 :request-spec request-spec)))
    (cond ((check-jam module))
          ((%obstacle gesture) (prepare-movement module gesture))
          (t (let* ((from (%planned-point hand 'index))
                    (target (or (apply #'%visual-target object from) (apply #'%visual-target loc from))))
               (if target
                   (let* ((width (pm-angle-to-pixels (third target)))
                          (to (butlast target))
                          (to (if (%touch-setting :touch-noise) (%missed to width (vtheta (xy-to-polar from to))) to))
                          (move (xy-to-polar from to)))
                     (setf (r gesture) (vr move) (theta gesture) (vtheta move) (target-width gesture) width)
                     (prepare-movement module gesture))
                   (print-warning "the target of this `move-hand-touch` has no position, so the hand does not move")))))))

(defmethod prepare-features ((module motor-module) (gesture %gesture))
  (let ((hand (hand gesture)) (finger (finger gesture)))
    (flet ((slide (fingers)
             (loop for finger in fingers
                   for rest = (%planned-point hand finger)
                   collect (list finger rest nil (%moved rest (r gesture) (theta gesture))))))
      (setf (%strokes gesture)
            (typecase gesture
              (move-hand-touch (slide %*fingers*))
              (swipe (slide (%swiped gesture)))
              (index-thumb (slide (list finger)))
              ((or pinch rotate) (%paired-strokes gesture (%planned-point hand 'thumb) (%planned-point hand finger))))))
    (typecase gesture
      ((or tap-hold tap-release) (setf (fourth (assoc finger (%planned-hand hand))) (typep gesture 'tap-hold)))
      (move-hand-touch (loop for (finger nil nil end) in (%strokes gesture)
                             do (replace (cdr (assoc finger (%planned-hand hand))) end))))))

(defun %paired-strokes (gesture thumb tip)
  (let* ((line (xy-to-polar thumb tip)) (apart (vr line)) (heading (vtheta line)))
    (loop for finger in (list 'thumb (finger gesture))
          for rest in (list thumb tip)
          for sign in '(1 -1)
          collect (if (typep gesture 'pinch)
                      ;; As in ACT-R, a start that is wider than the fingers lie moves each towards the other.
                      (let ((start (%moved rest (* sign (/ (- (start-width gesture) apart) 2)) heading)))
                        (list finger rest start (%moved start (* sign (/ (- (start-width gesture) (end-width gesture)) 2)) heading)))
                      (list finger rest nil
                            (%moved (%moved thumb (/ apart 2) heading) (* sign (/ apart -2)) (+ heading (rotation gesture))))))))

(defmethod feat-differences ((next %gesture) (last %gesture))
  (let ((most (length (feature-slots next))))
    (cond ((not (eq (hand next) (hand last))) most)
          ((not (eq (finger next) (finger last))) (1- most))
          ((typep next '(or tap tap-hold tap-release)) 0)
          ((typep next '(or pinch rotate)) 2)
          (t (+ (if (distance= (r next) (r last)) 0 1) (if (direction= (theta next) (theta last)) 0 1))))))

(defun %stroke-time (module gesture)
  (let ((burst (burst-time module)))
    (etypecase gesture
      ((or tap tap-hold) (%peck-time module (pm-pixels-to-angle (%inches :finger-height))))
      (tap-release burst)
      (index-thumb (%peck-time module (r gesture) (%inches :thumb-width)))
      (pinch (%peck-time module (abs (- (start-width gesture) (end-width gesture))) (%inches :thumb-width)))
      (rotate (%peck-time module (abs (rotation gesture)) (deg->rad (%touch-setting :touch-rotate-width))))
      (swipe (max burst (randomize-time (fitts module (/ (expt (swipe-speed gesture) 2)) (r gesture) (%touch-setting :swipe-width)))))
      (move-hand-touch
       (let ((drag (and (%touch-notify nil (list 'any-finger-down (hand gesture))) (%touch-setting :touch-drag-delay))))
         (randomize-time (fitts module (* (mouse-fitts-coeff module) (expt 2 (if (eq drag t) 0.8 (or drag 0))))
                                (r gesture) (target-width gesture))))))))

(defmethod compute-exec-time ((module motor-module) (gesture %gesture))
  (+ (init-time module) (%stroke-time module gesture)))

(defmethod compute-finish-time ((module motor-module) (gesture %gesture))
  (+ (exec-time gesture) (burst-time module)
     (if (typep gesture '(or swipe index-thumb pinch rotate)) (%stroke-time module gesture) 0)))

(defun %gesture-details (gesture)
  (etypecase gesture
    (move-hand-touch `((loc ,@(fourth (car (%strokes gesture))))))
    (swipe `((distance ,(r gesture)) (direction ,(theta gesture)) (count ,(num-fngrs gesture)) (speed ,(swipe-speed gesture))))
    (index-thumb `((distance ,(r gesture)) (direction ,(theta gesture))))
    (pinch `((range ,(start-width gesture) ,(end-width gesture))))
    (rotate `((direction ,(rotation gesture))))
    (%gesture nil)))

(defmethod queue-output-events ((module motor-module) (gesture %gesture))
  (let* ((hand (hand gesture)) (finger (finger gesture)) (strokes (%strokes gesture))
         (start (init-time module)) (end (exec-time gesture)) (lifted (+ end (burst-time module))))
    (labels ((tell (time notice) (%at-time time 'notify-device (%touch-device (%touch)) notice))
             (place (time which)
               (dolist (stroke strokes)
                 (awhen (nth which stroke) (tell time `(set-finger-position ,hand ,(car stroke) ,@it)))))
             (press (time what) (dolist (stroke (or strokes `((,finger)))) (tell time (list what hand (car stroke))))))
      (tell end `((model ,(current-model)) (style ,(type-of gesture)) (hand ,hand) ,@(and finger `((finger ,finger)))
                  ,@(%gesture-details gesture)))
      (typecase gesture
        (move-hand-touch (place end 3))
        (tap (press end 'set-finger-down) (press lifted 'set-finger-up))
        (tap-hold (press end 'set-finger-down))
        (tap-release (press end 'set-finger-up))
        (t (place start 2) (press start 'set-finger-down)
           (place end 3) (press lifted 'set-finger-up)
           (place (finish-time gesture) 1))))))

;;; Requests

(defun %request-hand (request) (or (%request-value request 'hand) 'right))

(defun %request-touch (module request)
  (schedule-event-now 'hand-to-touch :destination :motor :module :motor :output 'low :details "HAND-TO-TOUCH"
                                     :params (list :hand (%request-hand request))))

(defun %request-pointing (module request)
  (let ((object (%request-value request 'object)) (loc (%request-value request 'loc)))
    (if (or object loc)
        (%schedule-action 'move-hand-touch request (list 'object object 'loc loc 'hand (%request-hand request)) 'high)
        (print-warning "`move-hand-touch` needs `object` or `loc`, so it is ignored"))))

(extend-manual-requests (hand-to-touch hand) %request-touch)
(extend-manual-requests (tap hand finger) handle-style-request)
(extend-manual-requests (tap-hold hand finger) handle-style-request)
(extend-manual-requests (tap-release hand finger) handle-style-request)
(extend-manual-requests (move-hand-touch hand loc object) %request-pointing)
(extend-manual-requests (index-thumb hand finger r theta) handle-style-request)
(extend-manual-requests (swipe hand finger r theta num-fngrs swipe-speed) handle-partial-style-request)
(extend-manual-requests (pinch hand finger start-width end-width) handle-style-request)
(extend-manual-requests (rotate hand finger rotation) handle-style-request)

;;; The module, which only holds the parameters and the screen

(defun %touch-parameter (screen given)
  (if (atom given) (getf (%touch-settings screen) given) (setf (getf (%touch-settings screen) (car given)) (cdr given))))

(defun %is-point (value)
  (and (consp value) (= (length value) 2) (every #'realp value)))

(define-module-fct :touch-interface nil
  (loop for (name default test wanted help)
          in `((:finger-height 1 posnum "a number above 0" "How far the fingers are above the screen, in inches.")
               (:finger-spacing 0.75 posnum "a number above 0" "How far apart the fingertips are, in inches.")
               (:thumb-width 1 posnum "a number above 0" "The width of a pinch's target, in inches.")
               (:swipe-width 500 posnum "a number above 0" "The width of a swipe's target, in pixels.")
               (:touch-rotate-width 5 posnum "a number above 0" "The width of a rotation's target, in degrees.")
               (:swipe-speed 3 ,(lambda (speed) (typep speed '(integer 1 5))) "a whole number from 1 to 5"
                "The speed of a swipe that gives none.")
               (:left-start (0 300) %is-point "a list of x and y" "Where the left index finger starts, in pixels.")
               (:right-start (1024 300) %is-point "a list of x and y" "Where the right one does.")
               (:touch-noise nil tornil "`t` or `nil`" "Whether a hand lands off its target's centre.")
               (:touch-drag-delay nil posnumorbool "a number above 0, `t` or `nil`"
                "What a finger that is down adds to the hand's order of control, which slows it (0.8 for `t`).")
               (:show-fingers nil tornil "`t` or `nil`" "Has no effect: it draws the fingers in ACT-R's visible windows."))
        collect (define-parameter name :default-value default :valid-test test :warning wanted :documentation help))
  :creation (lambda (model) (make-touch-screen))
  :reset (lambda (screen) (setf (%touch-device screen) nil (%touch-hands screen) nil (%touch-planned screen) nil))
  :params '%touch-parameter)
