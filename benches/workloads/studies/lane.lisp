;;; lane: a driver steers by a near and a far point, which a car simulated twenty times a second moves about.
(clear-all)
(defparameter *size* 1200)

(defclass car-state ()
  ((offset :initform 0.0 :accessor offset) (heading :initform 0.0 :accessor heading) (wheel :initform 0.0 :accessor wheel)
   (points :initform nil :accessor points) (samples :initform nil :accessor samples)))
(defvar *car* (make-instance 'car-state))

(defmethod advance ((car car-state) seconds)
  (incf (heading car) (* seconds (+ (wheel car) (/ (- (act-r-random 21) 10) 100.0))))
  (incf (offset car) (* seconds 20 (heading car)))
  (push (abs (offset car)) (samples car)))

(defun place (distance) (round (- 400 (* 300 (+ (heading *car*) (/ (offset *car*) distance))))))

(defun tick ()
  (advance *car* 0.05)
  (modify-visicon-features (list (first (points *car*)) 'screen-x (place 10)) (list (second (points *car*)) 'screen-x (place 60))))

(defun steer (near far)
  (setf (wheel *car*) (+ (* 0.002 (- near 400)) (* 0.006 (- far 400)))))

(define-model driver
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :seed (77 0))
  (chunk-type drive step near)
  (define-chunks (near) (far) (steer) (start step near))
  (goal-focus start)
  (p find-near =goal> step near ==> =goal> step far +visual-location> color white)
  (p find-far
     =goal> step far
     =visual-location> screen-x =x
   ==>
     =goal> step steer near =x
     +visual-location> color yellow)
  (p steer
     =goal> step steer near =near
     =visual-location> screen-x =far
   ==>
     =goal> step near
     !eval! (steer =near =far)))

(setf (points *car*) (add-visicon-features '(screen-x 400 screen-y 500 color white) '(screen-x 400 screen-y 300 color yellow)))
(dotimes (post 8) (add-visicon-features (list 'screen-x (* 100 post) 'screen-y 250 'color 'gray)))
(schedule-periodic-event 0.05 'tick :initial-delay 0.025 :maintenance t)
(run *size*)
(format t "lane: ~d samples, mean offset ~,2f m~%" (length (samples *car*)) (/ (reduce #'+ (samples *car*)) (length (samples *car*))))
